#include "harness/test.hpp"

namespace conformance {
namespace {

using testing::HasSubstr;

/// The sizes from 4 to 32 that the device has.
std::vector<size_t> subGroupSizes() {
    auto sizes = device().info<std::vector<size_t>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    std::erase_if(sizes, [](size_t size) { return size < 4 || size > 32 || !std::has_single_bit(size); });
    return sizes;
}

Kernel withSize(size_t size, const std::string& kernel, const std::string& options = {}) {
    return device().kernel(fmt::format("__attribute__((intel_reqd_sub_group_size({}))) {}", size, kernel), options);
}

size_t subGroupInfo(cl_kernel kernel, cl_kernel_sub_group_info query, size_t items) {
    return info<size_t>(clGetKernelSubGroupInfo, kernel, device().id(), query, sizeof items, &items);
}

TEST(IntelSubGroups, RequiredSizes) {
    REQUIRE("cl_intel_required_subgroup_size");
    REQUIRE("cl_khr_subgroup_ballot");
    for (const size_t size : subGroupSizes()) {
        const Kernel kernel = withSize(size, R"(kernel void k(global uint* out) {
            uint i = get_local_linear_id();
            out += 6 * i;
            out[0] = get_max_sub_group_size() * 10000 + get_sub_group_size() * 100 + get_sub_group_local_id();
            out[1] = get_num_sub_groups() * 100 + get_sub_group_id();
            out[2] = sub_group_scan_inclusive_add(i);
            out[3] = sub_group_ballot(i % 3 == 0).x;
            if (get_sub_group_id() % 2 == 1) out[4] = sub_group_reduce_max(i);
            out[5] = work_group_reduce_add(i);
        })",
                                       "-cl-std=CL3.0");
        EXPECT_EQ(subGroupInfo(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 1), size);
        EXPECT_EQ(subGroupInfo(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 64), size);
        EXPECT_EQ(subGroupInfo(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 65), 64 / size + 1);

        // The last sub-group is short, rows end within sub-groups, or the group is smaller than any.
        for (const std::vector<size_t>& shape : {std::vector<size_t>{70, 1}, {24, 3}, {3, 1}}) {
            const size_t items = shape[0] * shape[1];
            if (shape[1] > 1 && !onWeft())
                continue;
            std::vector<cl_uint> expected;
            for (size_t i = 0; i < items; ++i) {
                const size_t first = i / size * size;
                const size_t end = std::min(first + size, items);
                size_t votes = 0;
                for (size_t lane = first; lane < end; ++lane)
                    votes |= size_t{lane % 3 == 0} << (lane - first);
                for (const size_t value :
                     {size * 10000 + (end - first) * 100 + i % size, (items + size - 1) / size * 100 + i / size,
                      (first + i) * (i - first + 1) / 2, votes, i / size % 2 * (end - 1), items * (items - 1) / 2})
                    expected.push_back(value);
            }
            const auto out = device().buffer<cl_uint>(expected.size());
            kernel.run({.global = shape, .local = shape}, out);
            EXPECT_TRUE(same(out.read(), expected)) << "sub-groups of " << size << " in " << items;
        }
    }
}

TEST(IntelSubGroups, SizesThatAreNotOffered) {
    REQUIRE("cl_intel_required_subgroup_size");
    REQUIRE_WEFT();
    EXPECT_EQ(subGroupInfo(device().kernel("kernel void k() {}"), CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 1), 0U);
    for (const size_t size : {2, 12, 64})
        EXPECT_THAT([&] { withSize(size, "kernel void k() {}"); },
                    testing::ThrowsMessage<Error>(HasSubstr("the sizes are 4, 8, 16, 32")));
}

TEST(IntelSubGroups, EverySizeProgressesIndependentlyWherePromised) {
    REQUIRE("cl_intel_required_subgroup_size");
    REQUIRE("cl_khr_subgroups");
    EXPECT_EQ(device().info<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS), cl_bool{CL_TRUE});
    constexpr size_t items = 128;
    for (const size_t size : subGroupSizes()) {
        const auto out = device().buffer<cl_uint>(items);
        // The last sub-group goes first.
        withSize(size, R"(kernel void k(global uint* out) {
            local atomic_uint turn;
            if (get_local_id(0) == 0) atomic_init(&turn, get_num_sub_groups() - 1);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_sub_group_local_id() == 0) {
                while (atomic_load_explicit(&turn, memory_order_acquire, memory_scope_work_group) != get_sub_group_id());
                out[get_sub_group_id()] = atomic_fetch_sub_explicit(&turn, 1, memory_order_release, memory_scope_work_group);
            }
        })",
                 "-cl-std=CL3.0")
            .run({.global = {items}, .local = {items}}, out);
        EXPECT_TRUE(same(out.read(), tabulate<cl_uint>(items, [&](size_t i) { return i < items / size ? i : 0; })));
    }
}

TEST(IntelSubGroups, Shuffles) {
    REQUIRE("cl_intel_subgroups_short");
    REQUIRE("cl_intel_subgroups_char");
    constexpr size_t items = 64;
    const auto a = rng().values<cl_ulong>(items);
    const auto b = rng().values<cl_ulong>(items);
    for (const size_t size : subGroupSizes()) {
        const auto operands = rng().values<cl_uint>(items, 0, size - 1);
        const auto out = device().buffer<cl_ulong>(4 * items);
        withSize(size, R"(kernel void k(global ulong* out, global ulong* a, global ulong* b, global uint* operands) {
            size_t i = get_global_id(0);
            uint operand = operands[i];
            out[4 * i] = intel_sub_group_shuffle(a[i], operand);
            out[4 * i + 1] = as_ulong(intel_sub_group_shuffle_xor(as_float2(a[i]), operand));
            out[4 * i + 2] = as_ulong(intel_sub_group_shuffle_down(as_short4(a[i]), as_short4(b[i]), operand));
            out[4 * i + 3] = as_ulong(intel_sub_group_shuffle_up(as_uchar8(a[i]), as_uchar8(b[i]), operand));
        })")
            .run({.global = {items}, .local = {items}}, out, device().buffer(a), device().buffer(b),
                 device().buffer(operands));
        std::vector<cl_ulong> expected;
        for (size_t i = 0; i < items; ++i) {
            const size_t lane = i % size;
            const auto joined = [&](size_t place) { return (place < size ? a : b)[i - lane + place % size]; };
            for (const size_t place :
                 {size_t{operands[i]}, lane ^ operands[i], lane + operands[i], lane + size - operands[i]})
                expected.push_back(joined(place));
        }
        EXPECT_TRUE(same(out.read(), expected)) << size;
    }
}

TEST(IntelSubGroups, NarrowCollectives) {
    REQUIRE("cl_intel_subgroups_short");
    REQUIRE("cl_intel_subgroups_char");
    const auto out = device().buffer<cl_int>(8);
    withSize(8, R"(kernel void k(global int* out) {
        char i = get_global_id(0);
        out[i] = intel_sub_group_reduce_min((char)(i - 3)) * 10000 + intel_sub_group_scan_exclusive_add((ushort)i) * 10 +
                 intel_sub_group_broadcast((short2)(0, i), 5).y;
    })")
        .run({.global = {8}, .local = {8}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<cl_int>(8, [](int i) { return -30000 + i * (i - 1) * 5 + 5; })));
}

/// Each sub-group reads a block, and writes it back with its rows in the opposite order.
template <typename T>
void expectBlocks(const std::string& type, const std::string& suffix, size_t rows, size_t size) {
    constexpr size_t items = 96;
    const auto in = rng().values<T>(items * rows);
    const auto out = device().buffer<T>(in.size());
    const std::string width = rows == 1 ? "" : std::to_string(rows);
    const std::string reversed = rows == 1 ? "" : ".s" + std::string("fedcba9876543210").substr(16 - rows);
    withSize(size, fmt::format(R"(kernel void k(global {0}* out, global const {0}* in) {{
        size_t start = (get_group_id(0) * get_num_sub_groups() + get_sub_group_id()) * get_max_sub_group_size() * {3};
        intel_sub_group_block_write{1}(out + start, intel_sub_group_block_read{1}(in + start){2});
    }})",
                               type, suffix + width, reversed, rows))
        .run({.global = {items}, .local = {32}}, out, device().buffer(in));
    const auto source = [&](size_t i) {
        return in[i / size / rows * size * rows + (rows - 1 - i / size % rows) * size + i % size];
    };
    EXPECT_TRUE(same(out.read(), tabulate<T>(in.size(), source))) << type << width << " by " << size;
}

TEST(IntelSubGroups, BufferBlocks) {
    REQUIRE("cl_intel_subgroups_long");
    expectBlocks<cl_uint>("uint", "", 1, 32);
    expectBlocks<cl_uint>("uint", "_ui", 8, 8);
    expectBlocks<cl_uchar>("uchar", "_uc", 16, 16);
    expectBlocks<cl_ushort>("ushort", "_us", 4, 16);
    expectBlocks<cl_ulong>("ulong", "_ul", 2, 4);
}

TEST(IntelSubGroups, ImageBlocksClampReadsAndDropWrites) {
    REQUIRE("cl_intel_subgroups");
    constexpr int width = 6;
    constexpr int height = 3;
    const auto texels = rng().values<cl_uint>(size_t{width} * height);
    const Kernel kernel =
        withSize(8, R"(kernel void k(global uint4* out, read_only image2d_t from, write_only image2d_t to,
                                                       int x, int y) {
        uint4 rows = intel_sub_group_block_read4(from, (int2)(4 * x, y));
        out[get_global_id(0)] = rows;
        intel_sub_group_block_write2(to, (int2)(4 * x, y), ~rows.lo);
        intel_sub_group_block_write_ui2(to, (int2)(4 * x, y + 2), ~rows.hi);
    })");
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    for (const auto& [x, y] : {std::pair(0, 0), {-3, -2}, {4, 1}}) {
        const auto out = device().buffer<cl_uint>(32);
        const Memory to = device().image2D(format, width, height, texels.data());
        kernel.run({.global = {8}, .local = {8}}, out, device().image2D(format, width, height, texels.data()), to, x,
                   y);
        EXPECT_TRUE(
            same(out.read(), tabulate<cl_uint>(32, [&](int i) {
                     return texels[std::clamp(y + i % 4, 0, height - 1) * width + std::clamp(x + i / 4, 0, width - 1)];
                 })));

        std::vector<cl_uint> written(texels.size());
        const std::array<size_t, 3> origin{};
        const std::array<size_t, 3> region{width, height, 1};
        ASSERT_SUCCESS(clEnqueueReadImage(device().queue(), to, CL_TRUE, origin.data(), region.data(), 0, 0,
                                          written.data(), 0, nullptr, nullptr));
        EXPECT_TRUE(same(written, tabulate<cl_uint>(texels.size(), [&](int i) {
                             const bool covered =
                                 i % width >= x && i % width < x + 8 && i / width >= y && i / width < y + 4;
                             return covered ? ~texels[i] : texels[i];
                         })));
    }
}

TEST(IntelSubGroups, ImageBlocksStartAtAnyByte) {
    REQUIRE("cl_intel_subgroups_short");
    const auto bytes = rng().values<cl_uchar>(40);
    const auto out = device().buffer<cl_uchar>(32);
    withSize(8, R"(kernel void k(global ushort2* out, read_only image2d_t from) {
        out[get_global_id(0)] = intel_sub_group_block_read_us2(from, (int2)(3, 0));
    })")
        .run({.global = {8}, .local = {8}}, out, device().image2D({CL_R, CL_UNSIGNED_INT8}, 20, 2, bytes.data()));
    EXPECT_TRUE(same(out.read(),
                     tabulate<cl_uchar>(32, [&](size_t i) { return bytes[i / 2 % 2 * 20 + 3 + i / 4 * 2 + i % 2]; })));
}

TEST(IntelSubGroups, VectorsOfHalvesShuffleToo) {
    REQUIRE_WEFT();
    const auto out = device().buffer<float>(8);
    const Kernel kernel = device().kernel(R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel __attribute__((intel_reqd_sub_group_size(8))) void k(global float* out) {
            half4 own = (half)get_sub_group_local_id() * (half4)(1, 2, 3, 4);
            out[get_global_id(0)] = intel_sub_group_shuffle(own, 7 - get_sub_group_local_id()).z;
        })");
    kernel.run({.global = {8}, .local = {8}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<float>(8, [](size_t i) { return 3 * (7 - i); })));
}

} // namespace
} // namespace conformance
