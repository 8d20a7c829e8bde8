// Moving vectors about: vload and vstore, shuffles, and async copies.

#include "harness/test.hpp"

namespace conformance {
namespace {

TEST(Vectors, LoadsAndStoresTouchOnlyTheirElements) {
    constexpr size_t items = 37;
    for (const size_t width : {2, 3, 4, 8, 16}) {
        const auto values = rng().values<cl_short>(items * width + 2);
        const auto out = device().buffer<cl_short>(values.size(), -1);
        device()
            .kernel(fmt::format(R"(
            kernel void k(constant short* in, global short* out) {{
                short own[{0} + 1];
                vstore{0}(vload{0}(get_global_id(0), in + 1), 0, own + 1);
                vstore{0}(vload{0}(0, own + 1), get_global_id(0), out + 1);
            }})",
                                width))
            .run({.global = {items}}, device().buffer(values), out);
        auto expected = values;
        expected.front() = expected.back() = -1;
        EXPECT_TRUE(same(out.read(), expected)) << "width " << width;
    }
}

TEST(Vectors, ShufflesUseOnlyTheLowBitsOfTheMask) {
    const auto masks = rng().values<cl_uint>(8 * 20);
    const auto out = device().buffer<float>(masks.size());
    device()
        .kernel(R"(
        kernel void k(global uint8* masks, global float8* out) {
            uint8 mask = masks[get_global_id(0)];
            out[get_global_id(0)] = shuffle((float2)(0, 100), mask) + shuffle2((float4)(0, 1, 2, 3), (float4)(4, 5, 6, 7), mask);
        })")
        .run({.global = {20}}, device().buffer(masks), out);
    EXPECT_TRUE(
        same(out.read(), tabulate<float>(masks.size(), [&](size_t i) { return masks[i] % 2 * 100 + masks[i] % 8; })));
}

TEST(Vectors, EachWorkItemShufflesBytesByItsOwnMask) {
    constexpr size_t items = 37;
    for (const size_t width : {4, 8, 16}) {
        const auto values = rng().values<cl_uchar>(2 * items * width);
        const auto masks = rng().values<cl_uchar>(items * width);
        const auto out = device().buffer<cl_uchar>(masks.size());
        device()
            .kernel(fmt::format(R"(
            kernel void k(global uchar{0}* values, global uchar{0}* masks, global uchar{0}* out) {{
                size_t i = get_global_id(0);
                out[i] = shuffle2(values[2 * i], values[2 * i + 1], masks[i]);
            }})",
                                width))
            .run({.global = {items}}, device().buffer(values), device().buffer(masks), out);
        const auto picked = [&](size_t i) { return values[i / width * 2 * width + masks[i] % (2 * width)]; };
        EXPECT_TRUE(same(out.read(), tabulate<cl_uchar>(masks.size(), picked))) << "width " << width;
    }
}

TEST(Vectors, AsyncCopies) {
    constexpr size_t count = 50;
    const auto values = rng().values<cl_int>(count * 3 * 4);
    const auto out = device().buffer<cl_int>(count * 4);
    device()
        .kernel(R"(
        kernel void k(global int3* in, global int3* out) {
            local int3 staged[50];
            event_t events[2];
            prefetch(in, 150);
            events[0] = async_work_group_strided_copy(staged, in, 20, 3, 0);
            events[1] = async_work_group_strided_copy(staged + 20, in + 60, 30, 3, 0);
            wait_group_events(2, events);
            events[0] = async_work_group_copy(out, staged, 50, 0);
            wait_group_events(1, events);
        })")
        .run({.global = {4, 3}, .local = {4, 3}}, device().buffer(values), out);
    // Vectors of three are copied as vectors of four.
    EXPECT_TRUE(same(out.read(), tabulate<cl_int>(count * 4, [&](size_t i) { return values[i / 4 * 12 + i % 4]; })));
}

} // namespace
} // namespace conformance
