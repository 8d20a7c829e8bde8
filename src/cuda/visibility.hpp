// Counts GPUs without starting CUDA.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace weft::cuda {

/// How many of the files nvidia0, nvidia1 and so on this process may use.
std::size_t countDeviceFiles(const std::filesystem::path& folder = "/dev");

/// How many GPUs CUDA will show, given CUDA_VISIBLE_DEVICES or null. Nothing if only CUDA can tell.
std::optional<std::size_t> countVisibleGpus(std::size_t deviceFiles, const char* selection);

} // namespace weft::cuda
