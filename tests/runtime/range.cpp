#include "core/range.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace weft::core {
namespace {

TEST(Range, PartsCoverEveryGroupOnceWithinTheDevicesLimits) {
    DeviceInfo device;
    device.maxGroups = {3, 2, DeviceInfo::noLimit};
    const Range range{.dimensions = 3, .offset = {100, 0, 7}, .global = {30, 10, 3}, .local = {4, 2, 5}};
    std::vector<int> visits(30 * 10 * 3);
    forEachPart(range, device, [&](const WeftLaunch& part) {
        for (unsigned axis = 0; axis < 3; ++axis) {
            EXPECT_EQ(part.items[axis] % part.local_size[axis], 0U);
            EXPECT_LE(part.items[axis] / part.local_size[axis], device.maxGroups[axis]);
            EXPECT_EQ(part.origin[axis], range.offset[axis] + part.first_group[axis] * range.local[axis]);
            EXPECT_EQ(part.num_groups[axis], (Sizes{8, 5, 1}[axis]));
        }
        for (std::size_t z = 0; z < part.items[2]; ++z)
            for (std::size_t y = 0; y < part.items[1]; ++y)
                for (std::size_t x = 0; x < part.items[0]; ++x)
                    ++visits.at(((part.origin[2] - 7 + z) * 10 + part.origin[1] + y) * 30 + part.origin[0] - 100 + x);
    });
    EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
}

TEST(Range, ChosenLocalSizeFavoursWholeRows) {
    DeviceInfo device;
    device.maxGroupSize = 1024;
    device.maxLocalSize = {1024, 1024, 64};
    compiler::KernelInfo kernel;
    EXPECT_EQ(chooseLocalSize(kernel, device, {4000, 9, 1}), (Sizes{160, 1, 1}));
    EXPECT_EQ(chooseLocalSize(kernel, device, {10, 100, 1}), (Sizes{10, 25, 1}));
    EXPECT_EQ(chooseLocalSize(kernel, device, {1, 1, 256}), (Sizes{1, 1, 64}));
    EXPECT_EQ(chooseLocalSize(kernel, device, {4099, 1, 1}), (Sizes{1, 1, 1}));
    kernel.requiresUniformGroups = false;
    EXPECT_EQ(chooseLocalSize(kernel, device, {4099, 1, 1}), (Sizes{256, 1, 1}));
}

} // namespace
} // namespace weft::core
