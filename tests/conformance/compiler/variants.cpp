// A driver may specialise a kernel for the launches that it has seen. A different launch must not get that code.

#include "harness/test.hpp"

#include <chrono>

namespace conformance {
namespace {

constexpr size_t items = 1 << 16;

/// Repeats a launch for long enough that a driver builds a specialised variant in the background, and uses it.
void makeHot(const Kernel& kernel, const Range& range) {
    using namespace std::chrono_literals;
    for (int round = 0; round < 3; ++round) {
        for (const auto end = std::chrono::steady_clock::now() + 40ms; std::chrono::steady_clock::now() < end;)
            kernel.run(range);
        std::this_thread::sleep_for(60ms);
    }
}

constexpr const char* storeThenLoad = R"(
    kernel void test(global int* a, global const int* b, global int* out) {
        size_t i = get_global_id(0);
        int before = b[i];
        a[i] = before + 1;
        out[i] = b[i] - before;
    })";

TEST(Variants, BuffersThatComeToOverlap) {
    const Kernel kernel = device().kernel(storeThenLoad);
    const auto a = device().buffer<int>(items);
    const auto b = device().buffer<int>(items);
    const auto out = device().buffer<int>(items, -1);
    kernel.setArguments(a, b, out);
    makeHot(kernel, {.global = {items}});
    EXPECT_TRUE(same(out.read(), std::vector<int>(items, 0)));
    kernel.run({.global = {items}}, a, a, out);
    EXPECT_TRUE(same(out.read(), std::vector<int>(items, 1)));
}

TEST(Variants, ASubBufferThatOverlapsItsParent) {
    REQUIRE_WEFT();
    const Kernel kernel = device().kernel(storeThenLoad);
    const auto whole = device().buffer<int>(2 * items);
    const auto part = [&](size_t first) {
        const cl_buffer_region region{first * sizeof(int), items * sizeof(int)};
        return create<Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const Memory low = part(0);
    const Memory high = part(items);
    const auto out = device().buffer<int>(items, -1);
    kernel.setArguments(low, high, out);
    makeHot(kernel, {.global = {items}});
    kernel.run({.global = {items}}, low, whole, out);
    EXPECT_TRUE(same(out.read(), std::vector<int>(items, 1)));
}

TEST(Variants, AScalarThatChanges) {
    const Kernel kernel = device().kernel(R"(
        kernel void test(global float* out, int count, float step) {
            float sum = get_global_id(0) % count;
            for (int k = 0; k < count; ++k) sum += step;
            out[get_global_id(0)] = copysign(sum, step);
        })");
    const auto out = device().buffer<float>(items);
    kernel.setArguments(out, 4, 0.0F);
    makeHot(kernel, {.global = {items}});
    for (const auto& [count, step] : {std::pair(4, -0.0F), {5, 0.0F}, {4, 2.0F}, {4, 0.0F}}) {
        kernel.run({.global = {items}}, out, count, step);
        const auto expected = [&](size_t i) {
            return std::copysign(static_cast<float>(i % count) + (static_cast<float>(count) * step), step);
        };
        EXPECT_TRUE(same(out.read(), tabulate<float>(items, expected))) << count << " times " << step;
    }
}

TEST(Variants, ARangeThatChanges) {
    const Kernel kernel = device().kernel(R"(
        kernel void test(global ulong* out) {
            out[get_global_id(0) - get_global_offset(0)] =
                get_global_id(0) + 3 * get_local_id(0) + 5 * get_local_size(0) + 7 * get_global_size(0) + get_work_dim();
        })");
    const auto out = device().buffer<cl_ulong>(items);
    kernel.setArguments(out);
    makeHot(kernel, {.global = {items}, .local = {64}});
    for (const Range& range : {Range{{items}, {32}, {0}},
                               {{items}, {64}, {9}},
                               {{items}, {64}, {1UL << 31}},
                               {{192}, {64}, {0}},
                               {{items, 1}, {64, 1}, {0, 0}},
                               {{99}, {3}, {0}}}) {
        kernel.run(range);
        auto actual = out.read();
        actual.resize(range.global[0]);
        const auto expected = [&](size_t i) {
            return range.offset[0] + i + (3 * (i % range.local[0])) + (5 * range.local[0]) + (7 * range.global[0]) +
                   range.global.size();
        };
        EXPECT_TRUE(same(actual, tabulate<cl_ulong>(actual.size(), expected)));
    }
}

TEST(Variants, ABufferThatIsLessAligned) {
    const Kernel kernel =
        device().kernel("kernel void test(global int* out) { out[get_global_id(0)] = get_global_id(0); }");
    const auto aligned = device().buffer<int>(items);
    kernel.setArguments(aligned);
    makeHot(kernel, {.global = {items}});
    std::vector<int> storage(items + 1);
    const Buffer<int> shifted(
        device().queue(),
        create<Memory>(clCreateBuffer, device().context(), CL_MEM_USE_HOST_PTR, items * sizeof(int), &storage[1]),
        items);
    kernel.run({.global = {items}}, shifted);
    EXPECT_TRUE(same(shifted.read(), tabulate<int>(items, std::identity())));
}

TEST(Variants, AnImageFormatOrASamplerThatChanges) {
    REQUIRE("__opencl_c_images");
    constexpr size_t side = 128;
    const Kernel kernel = device().kernel(R"(
        kernel void test(global uint* out, read_only image2d_t image, sampler_t sampler) {
            int x = get_global_id(0), y = get_global_id(1);
            out[y * get_global_size(0) + x] = read_imageui(image, sampler, (int2)(x - 1, y)).x;
        })");
    const auto bytes = rng().values<cl_uchar>(side * side * 4);
    const auto words = rng().values<cl_uint>(side * side * 4);
    const Memory narrow = device().image2D({CL_RGBA, CL_UNSIGNED_INT8}, side, side, bytes.data());
    const Memory wide = device().image2D({CL_RGBA, CL_UNSIGNED_INT32}, side, side, words.data());
    const Sampler edge = device().sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    const Sampler border = device().sampler(false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    const auto out = device().buffer<cl_uint>(side * side);
    const Range range{.global = {side, side}};
    kernel.setArguments(out, narrow, edge);
    makeHot(kernel, range);

    kernel.run(range, out, wide, edge);
    EXPECT_TRUE(same(out.read(),
                     tabulate<cl_uint>(out.size(), [&](size_t i) { return words[4 * (i % side == 0 ? i : i - 1)]; })));
    kernel.run(range, out, narrow, border);
    EXPECT_TRUE(same(out.read(),
                     tabulate<cl_uint>(out.size(), [&](size_t i) { return i % side == 0 ? 0 : bytes[4 * (i - 1)]; })));
}

} // namespace
} // namespace conformance
