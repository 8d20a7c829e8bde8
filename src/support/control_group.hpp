#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace weft {

/// The tightest limits of the process's control groups and their ancestors, in either version of the hierarchy.
/// The parameter stands for the file system's root.
namespace control_group {

inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// The CPU quota in cores, rounded up.
std::int64_t cores(const std::filesystem::path& root = "/");
std::int64_t memoryBytes(const std::filesystem::path& root = "/");

} // namespace control_group

/// The number in a file; zero if it is missing or says "max".
std::int64_t numberIn(const std::filesystem::path& file);

} // namespace weft
