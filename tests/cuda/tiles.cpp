#include "test_kernel.hpp"

#include <gmock/gmock.h>

namespace weft::cuda {
namespace {

using testing::Each;
using testing::Field;

const WeftLaunch square = launchOf({4096, 4096, 1}, {16, 16, 1});

Ptx withTile(const TestKernel& kernel, const Triple& tile) {
    for (const Ptx& ptx : kernel.candidates())
        if (ptx.plan.tile == tile)
            return ptx;
    throw std::runtime_error("no candidate has that tile");
}

TEST(Tiles, NeighboursShareWideAccesses) {
    const TestKernel kernel(R"(
        kernel void k(global float* out, global const float* in) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; })");
    const Ptx ptx = withTile(kernel, {4, 1, 1});
    EXPECT_EQ(occurrences(ptx, "ld.global.nc.v4"), 1);
    EXPECT_EQ(occurrences(ptx, "st.global.v4"), 1);
}

TEST(Tiles, AccessesOfUnknownAlignmentStayNarrow) {
    const TestKernel kernel(R"(
        kernel void k(global float* out, global const float* in, int shift) {
            out[get_global_id(0) + shift] = in[get_global_id(0) + shift];
        })");
    EXPECT_EQ(occurrences(withTile(kernel, {4, 1, 1}), ".v4"), 0);
}

TEST(Tiles, RowsAndColumnsShareLoads) {
    const TestKernel kernel(R"(
        kernel void k(global float* out, global const float* a, global const float* b) {
            out[get_global_id(1) * 4096 + get_global_id(0)] = a[get_global_id(0)] * b[get_global_id(1)];
        })",
                            square);
    const Ptx ptx = withTile(kernel, {4, 4, 1});
    EXPECT_EQ(occurrences(ptx, "ld.global"), 2);
    EXPECT_EQ(occurrences(ptx, "st.global.v4"), 4);
}

TEST(Tiles, AtomicsOnOneAddressAreCombined) {
    const TestKernel kernel(R"(
        kernel void k(global int* total, global const int* in) { if (in[get_global_id(0)] > 0) atomic_inc(total); })");
    EXPECT_EQ(occurrences(withTile(kernel, {16, 1, 1}), "atom.global.add"), 1);
}

TEST(Tiles, AGroupWithBarriersGetsFewerThreads) {
    const TestKernel kernel(R"(
        kernel void k(global int* data) {
            local int tile[16][16];
            const size_t at = get_global_id(1) * 4096 + get_global_id(0);
            tile[get_local_id(1)][get_local_id(0)] = data[at];
            barrier(CLK_LOCAL_MEM_FENCE);
            data[at] = tile[get_local_id(0)][get_local_id(1)];
        })",
                            square);
    const Ptx ptx = withTile(kernel, {1, 4, 1});
    EXPECT_EQ(occurrences(ptx, ".reqntid 16, 4, 1"), 1);
    EXPECT_EQ(occurrences(ptx, "bar.sync"), 1);
    EXPECT_EQ(occurrences(ptx, "st.shared"), 4);
}

TEST(Tiles, CodeThatMayCountOnWarpsKeepsOneWorkItemToAThread) {
    for (const std::string statement :
         {"volatile local int v[128]; v[i % 128] = i; x[i] = v[(i ^ 1) % 128]",
          "x[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); x[i ^ 1] += 1", "x[i] = sub_group_broadcast(x[i], 0)",
          R"(asm("mov.u32 %0, %%laneid;" : "=r"(x[i])))",
          "while (atomic_cmpxchg(x, 0, 1) != 0) {} x[1] += i; atomic_xchg(x, 0)"}) {
        const TestKernel kernel("kernel void k(global int* x) { const int i = get_global_id(0); " + statement + "; }");
        EXPECT_THAT(kernel.candidates(), Each(Field(&Ptx::plan, Plan{}))) << statement;
    }
}

TEST(Tiles, AHeavilyUnrolledKernelHasACompactRival) {
    const TestKernel kernel(R"(
        kernel void k(global float* out, global const float* in) {
            float x = out[get_global_id(0)];
            #pragma unroll
            for (int i = 0; i < 200; ++i)
                x = x * x * in[i] + in[i + 200];
            out[get_global_id(0)] = x;
        })");
    const std::vector<Ptx> candidates = kernel.candidates();
    EXPECT_EQ(occurrences(candidates.at(0), "fma.rn"), 200);
    EXPECT_FALSE(candidates.at(1).plan.unrolled);
}

TEST(Tiles, ASmallLaunchKeepsAllItsThreads) {
    const TestKernel kernel("kernel void k(global int* x) { ++x[get_global_id(0)]; }",
                            launchOf({8192, 1, 1}, {64, 1, 1}));
    EXPECT_EQ(kernel.candidates().size(), 1);
}

} // namespace
} // namespace weft::cuda
