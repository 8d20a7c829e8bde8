#include "support/machine.hpp"

#include "support/settings.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <unistd.h>
#include <vector>

namespace weft {
namespace {

namespace fs = std::filesystem;

/// The folders of this process's control group and its ancestors, in the unified hierarchy and in the older one of
/// `controller`. A limit in any of them applies.
std::vector<fs::path> controlGroups(const std::string& controller) {
    std::vector<fs::path> folders;
    std::ifstream list("/proc/self/cgroup");
    for (std::string id, controllers, group;
         std::getline(list, id, ':') && std::getline(list, controllers, ':') && std::getline(list, group);) {
        if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
            continue;
        fs::path folder = fs::path("/sys/fs/cgroup") / controllers;
        folders.push_back(folder);
        for (const fs::path& step : fs::path(group).relative_path())
            folders.push_back(folder /= step);
    }
    return folders;
}

/// The number in a file; zero if it is missing or says "max".
std::int64_t numberIn(const fs::path& file) {
    std::int64_t value = 0;
    std::ifstream(file) >> value;
    return value;
}

unsigned withinCpuQuota(unsigned threads) {
    for (const fs::path& folder : controlGroups("cpu")) {
        std::int64_t quota = 0;
        std::int64_t period = 0;
        if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
            quota = numberIn(folder / "cpu.cfs_quota_us");
            period = quota > 0 ? numberIn(folder / "cpu.cfs_period_us") : 0;
        }
        if (quota > 0 && period > 0)
            threads = std::min<std::int64_t>(threads, (quota + period - 1) / period);
    }
    return threads;
}

} // namespace

const cpu_set_t& usableCpus() {
    static const cpu_set_t cpus = [] {
        cpu_set_t mask{};
        // The main thread's mask, as the calling one may be pinned.
        if (sched_getaffinity(getpid(), sizeof mask, &mask) != 0)
            for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
                CPU_SET(cpu, &mask);
        return mask;
    }();
    return cpus;
}

unsigned usableThreads() {
    static const auto threads = static_cast<unsigned>(
        numberSetting(&Settings::threads, 1, CPU_SETSIZE).value_or(withinCpuQuota(CPU_COUNT(&usableCpus()))));
    return threads;
}

std::uint64_t usableMemoryBytes() {
    static const std::uint64_t bytes = [] {
        std::int64_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
        for (const fs::path& folder : controlGroups("memory"))
            for (const char* file : {"memory.max", "memory.limit_in_bytes"})
                if (const std::int64_t limit = numberIn(folder / file); limit > 0)
                    least = std::min(least, limit);
        return least;
    }();
    return bytes;
}

std::uint64_t lastCacheBytes() {
    static const std::uint64_t bytes = [] {
        for (const char* index : {"index3", "index2"})
            if (const auto kibibytes = numberIn(fs::path("/sys/devices/system/cpu/cpu0/cache") / index / "size"))
                return kibibytes << 10;
        return std::int64_t{8} << 20;
    }();
    return bytes;
}

} // namespace weft
