// The answers of cl_khr_spirv_queries, for a device that takes SPIR-V through a recent translator.
#pragma once

#include "core/device.hpp"

#include <span>
#include <vector>

namespace weft::core {

std::span<const char* const> spirvInstructionSets();
/// Those that a module may name in OpExtension.
std::span<const char* const> spirvModuleExtensions();
std::vector<cl_uint> spirvCapabilities(const DeviceInfo& device);

} // namespace weft::core
