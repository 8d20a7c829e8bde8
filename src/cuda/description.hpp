// What a GPU says about itself. Asking creates no context.
#pragma once

#include "core/device.hpp"
#include "cuda/codegen/plan.hpp"
#include "cuda/context.hpp"

namespace weft::cuda {

Gpu describeGpu(const Context& context);

core::DeviceInfo describeDevice(int device, const Context& context);

/// What is the same for every GPU, which includes all that decides the language.
core::DeviceInfo describeAnyGpu();

} // namespace weft::cuda
