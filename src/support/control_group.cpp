#include "support/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace weft {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> foldersFor(const fs::path& root, const std::string& controller) {
    std::vector<fs::path> folders;
    std::ifstream list(root / "proc/self/cgroup");
    for (std::string id, controllers, group;
         std::getline(list, id, ':') && std::getline(list, controllers, ':') && std::getline(list, group);) {
        if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
            continue;
        fs::path folder = root / "sys/fs/cgroup" / controllers;
        folders.push_back(folder);
        for (const fs::path& step : fs::path(group).relative_path())
            folders.push_back(folder /= step);
    }
    return folders;
}

} // namespace

std::int64_t numberIn(const fs::path& file) {
    std::int64_t value = 0;
    std::ifstream(file) >> value;
    return value;
}

std::int64_t control_group::cores(const fs::path& root) {
    std::int64_t least = unlimited;
    for (const fs::path& folder : foldersFor(root, "cpu")) {
        std::int64_t quota = 0;
        std::int64_t period = 0;
        if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
            quota = numberIn(folder / "cpu.cfs_quota_us");
            period = quota > 0 ? numberIn(folder / "cpu.cfs_period_us") : 0;
        }
        if (quota > 0 && period > 0)
            least = std::min(least, (quota + period - 1) / period);
    }
    return least;
}

std::int64_t control_group::memoryBytes(const fs::path& root) {
    std::int64_t least = unlimited;
    for (const fs::path& folder : foldersFor(root, "memory"))
        for (const char* file : {"memory.max", "memory.limit_in_bytes"})
            if (const std::int64_t limit = numberIn(folder / file); limit > 0)
                least = std::min(least, limit);
    return least;
}

} // namespace weft
