// What the weft command can do about a GPU that is not there.
#pragma once

#include "core/device.hpp"

#include <string>

namespace weft::cuda {

/// The cause, and what to do about it.
std::string whyNoDevice();

/// A GPU of that compute capability (90 for sm_90) that can only compile. Its native code is PTX.
core::Ref<core::Device> modelDevice(unsigned capability);

} // namespace weft::cuda
