#pragma once

#include "core/device.hpp"

namespace weft::cuda {

/// The NVIDIA GPUs that CUDA shows to this process; none if there is no CUDA driver.
extern const core::DeviceFamily family;

} // namespace weft::cuda
