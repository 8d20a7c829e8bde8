#include "cuda/visibility.hpp"

#include <charconv>
#include <set>
#include <sstream>
#include <unistd.h>

namespace weft::cuda {
namespace {

std::optional<long> parseNumber(std::string_view text) {
    long number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace

std::size_t countDeviceFiles(const std::filesystem::path& folder) {
    constexpr std::string_view prefix = "nvidia";
    std::size_t count = 0;
    std::error_code unreadable;
    for (const auto& file : std::filesystem::directory_iterator(folder, unreadable)) {
        const std::string name = file.path().filename();
        if (name.starts_with(prefix) && parseNumber(name.substr(prefix.size())))
            count += access(file.path().c_str(), R_OK | W_OK) == 0;
    }
    return count;
}

std::optional<std::size_t> countVisibleGpus(std::size_t deviceFiles, const char* selection) {
    // The files may not have been made yet, and under WSL there are none.
    if (deviceFiles == 0)
        return std::nullopt;
    if (!selection)
        return deviceFiles;

    std::set<long> chosen;
    std::istringstream list(selection);
    for (std::string entry; std::getline(list, entry, ',');) {
        const auto index = parseNumber(entry);
        if (!index || chosen.contains(*index))
            return std::nullopt;
        // CUDA ignores the list from its first invalid index on.
        if (*index < 0 || static_cast<std::size_t>(*index) >= deviceFiles)
            break;
        chosen.insert(*index);
    }
    return chosen.size();
}

} // namespace weft::cuda
