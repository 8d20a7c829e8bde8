// What a GPU says about itself. Asking creates no context.
#pragma once

#include "core/device.hpp"
#include "cuda/codegen/plan.hpp"
#include "cuda/context.hpp"

namespace weft::cuda {

Gpu describeGpu(const Context& context);

core::DeviceInfo describeDevice(int device, const Context& context);

} // namespace weft::cuda
