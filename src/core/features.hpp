// What every device offers. Each device runs the same built-in library, so there is one list.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <span>
#include <vector>

namespace weft::core {

struct DeviceInfo;

/// 3.1 for a CPU that takes SPIR-V 1.4, which that requires, and otherwise 3.0.
cl_version apiVersion(const DeviceInfo& device);
/// Whether it takes SPIR-V 1.4 and later, and so has cl_khr_spirv_queries.
bool takesRecentSpirv(const DeviceInfo& device);

bool hasPipesAndDeviceQueues(const DeviceInfo& device);

std::span<const cl_name_version> commonExtensions();
/// The optional features of OpenCL C 3.0.
std::vector<cl_name_version> languageFeatures(const DeviceInfo& device);
std::vector<cl_name_version> languageVersions(const DeviceInfo& device);
/// Both are empty unless a SPIR-V translator is installed.
std::vector<cl_name_version> spirvVersions();
std::span<const cl_name_version> spirvExtensions();

inline constexpr cl_command_queue_properties hostQueueFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// The widest sub-group. A row of work-items that is a multiple of it leaves no lane idle.
inline constexpr std::size_t preferredGroupMultiple = 32;

inline constexpr std::size_t maxGlobalVariableBytes = std::size_t{64} << 20;
inline constexpr std::size_t printfBufferBytes = std::size_t{4} << 20;

/// Kernels index a slice, its padding included, with 31 bits.
inline constexpr std::size_t maxSliceTexels = (std::size_t{1} << 31) - 1;
inline constexpr std::size_t maxImageLayers = 2048;
inline constexpr std::size_t maxImageBufferTexels = std::size_t{1} << 27;

} // namespace weft::core
