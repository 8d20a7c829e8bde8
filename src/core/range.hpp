// The geometry of a launch.
#pragma once

#include "builtins/abi.h"
#include "compiler/kernel_info.hpp"
#include "core/device.hpp"
#include "support/function_ref.hpp"

#include <array>

namespace weft::core {

using Sizes = std::array<std::size_t, 3>;

/// Unused dimensions have size 1 and offset 0.
struct Range {
    cl_uint dimensions = 1;
    Sizes offset = {0, 0, 0};
    Sizes global = {1, 1, 1};
    Sizes local = {1, 1, 1};

    [[nodiscard]] bool empty() const { return global[0] == 0 || global[1] == 0 || global[2] == 0; }
};

/// The local size for a launch that leaves it open.
Sizes chooseLocalSize(const compiler::KernelInfo& kernel, const DeviceInfo& device, const Sizes& global);

/// Visits the boxes of equal groups, within the device's limits, that make up a range. There is usually one. Of each
/// header, only the geometry is filled in.
void forEachPart(const Range& range, const DeviceInfo& device, FunctionRef<void(const WeftLaunch&)> visit);

} // namespace weft::core
