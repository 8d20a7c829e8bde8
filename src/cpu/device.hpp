#pragma once

#include "core/device.hpp"

namespace weft::cpu {

/// One device, for all the cores that the process may use. Listing it starts no thread and does not touch LLVM.
extern const core::DeviceFamily family;

} // namespace weft::cpu
