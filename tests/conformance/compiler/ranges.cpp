// Ranges and offsets past what 16 and 32 bits hold.

#include "harness/test.hpp"

namespace conformance {
namespace {

TEST(LargeRanges, OffsetsAroundPowersOfTwo) {
    SKIP_UNLESS(device().info<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64, "ids have 32 bits");
    const Kernel kernel = device().kernel(R"(
        kernel void test(global long* out) {
            size_t x = get_global_id(0), y = get_global_id(1);
            out[(y - get_global_offset(1)) * 64 + x - get_global_offset(0)] = x + 3 * y + (int)x + (uint)y + (x < 0x80000000ul);
        })");
    const auto out = device().buffer<cl_long>(64 * 4);
    for (const size_t offset : {0UL, (1UL << 31) - 3, (1UL << 32) - 3, (1UL << 45) + 1, 0UL}) {
        kernel.run({.global = {64, 4}, .offset = {offset, offset}}, out);
        const auto expected = [&](size_t i) {
            const size_t x = offset + (i % 64);
            const size_t y = offset + (i / 64);
            return x + (3 * y) + static_cast<int32_t>(x) + static_cast<uint32_t>(y) + (x < 0x80000000 ? 1 : 0);
        };
        EXPECT_TRUE(same(out.read(), tabulate<cl_long>(out.size(), expected))) << "offset " << offset;
    }
}

TEST(LargeRanges, MoreWorkItemsThan32BitsCount) {
    SKIP_UNLESS(device().info<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64, "ids have 32 bits");
    const Kernel kernel = device().kernel(R"(
        kernel void test(global ulong* out) {
            size_t i = get_global_id(0);
            if ((i & 0xfffffff) == 5) out[i >> 28] = i + get_group_id(0);
        })");
    const auto out = device().buffer<cl_ulong>(17);
    kernel.run({.global = {(1UL << 32) + 256}, .local = {256}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<cl_ulong>(17, [](size_t k) { return (k << 28) + 5 + (k << 20); })));
}

TEST(LargeRanges, MoreThan65535GroupsInYAndZ) {
    const Kernel kernel = device().kernel(R"(
        kernel void test(global uint* out) {
            size_t row = get_global_id(1) + get_global_id(2);
            out[2 * row + get_global_id(0)] = get_group_id(1) + get_group_id(2) + get_num_groups(1) * get_num_groups(2);
        })");
    constexpr size_t rows = 140001;
    for (const std::vector<size_t>& global : {std::vector<size_t>{2, rows, 1}, {2, 1, rows}}) {
        const auto out = device().buffer<cl_uint>(2 * rows);
        kernel.run({.global = global, .local = {2, 1, 1}}, out);
        EXPECT_TRUE(same(out.read(), tabulate<cl_uint>(2 * rows, [](size_t i) { return (i / 2) + rows; })));
    }
}

} // namespace
} // namespace conformance
