#include "test_kernel.hpp"

#include <gmock/gmock.h>

namespace weft::cuda {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const WeftLaunch square = launchOf({4096, 4096, 1}, {16, 16, 1});

Ptx withTile(const TestKernel& kernel, const Triple& tile) {
    return kernel.first([&](const Plan& plan) { return plan.tile == tile && !plan.spread && !plan.gathersSums; });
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
    EXPECT_EQ(occurrences(withTile(kernel, {8, 1, 1}), "atom.global.add"), 1);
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

    const Ptx oneWarp = withTile(kernel, {1, 8, 1});
    EXPECT_TRUE(oneWarp.plan.packed());
    EXPECT_THAT(oneWarp.text, AllOf(HasSubstr("bar.warp.sync"), Not(HasSubstr("bar.sync"))));
}

TEST(Tiles, CodeThatMayCountOnWarpsKeepsOneWorkItemToAThread) {
    for (const std::string statement :
         {"volatile local int v[128]; v[i % 128] = i; x[i] = v[(i ^ 1) % 128]",
          "x[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); x[i ^ 1] += 1", "x[i] = sub_group_broadcast(x[i], 0)",
          R"(asm("mov.u32 %0, %%laneid;" : "=r"(x[i])))",
          "while (atomic_cmpxchg(x, 0, 1) != 0) {} x[1] += i; atomic_xchg(x, 0)"}) {
        const TestKernel kernel("kernel void k(global int* x) { const int i = get_global_id(0); " + statement + "; }");
        for (const Ptx& ptx : kernel.candidates())
            EXPECT_FALSE(ptx.plan.merged || ptx.plan.tiled() || ptx.plan.packed()) << statement;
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
    EXPECT_EQ(candidates.at(1).plan.unroll, 0);
}

TEST(Tiles, ASmallLaunchKeepsAllItsThreads) {
    const TestKernel kernel("kernel void k(global int* x) { ++x[get_global_id(0)]; }",
                            launchOf({8192, 1, 1}, {64, 1, 1}));
    for (const Ptx& ptx : kernel.candidates())
        EXPECT_FALSE(ptx.plan.tiled());
}

TEST(Tiles, AWarpSharesOutTheTilesAtAnEdge) {
    const TestKernel kernel("kernel void k(global int* x, int n) { if (get_global_id(0) < n) ++x[get_global_id(0)]; }");
    EXPECT_THAT(withTile(kernel, {4, 1, 1}).text, AllOf(HasSubstr("vote.sync.ballot"), HasSubstr("shfl.sync")));
}

TEST(Tiles, NeighbouringBytesAreLoadedAsWordsWhateverTheirAlignment) {
    const TestKernel kernel(R"(
        kernel void k(global int* out, global const uchar* in, int shift) {
            global const uchar* own = in + 8 * get_global_id(0) + shift;
            out[get_global_id(0)] = own[0] * own[1] + own[2] * own[3] + own[4] * own[5] + own[6] * own[7];
        })");
    EXPECT_EQ(occurrences(kernel.tuned(), "ld.global"), 3);
}

TEST(Sums, ProductsAndDistancesOfBytesAreTakenFourAtATime) {
    const auto ptxOf = [](const std::string& term) {
        return TestKernel(R"(
            kernel void k(global int* out, global const char* a, global const uchar* b, global const uchar* c) {
                int sum = 0;
                for (int k = 0; k < 9; ++k) {
                    const size_t i = 16 * get_global_id(0) + k;
                    sum += )" +
                          term + "; } out[get_global_id(0)] = sum; }")
            .tuned();
    };
    EXPECT_EQ(occurrences(ptxOf("a[i] * b[i]"), "dp4a.s32.u32") + occurrences(ptxOf("a[i] * b[i]"), "dp4a.u32.s32"), 2);
    EXPECT_EQ(occurrences(ptxOf("abs_diff(b[i], c[i])"), "vabsdiff4"), 2);
    EXPECT_EQ(occurrences(ptxOf("abs(b[i] - c[i])"), "vabsdiff4"), 2);
    EXPECT_EQ(occurrences(ptxOf("abs(a[i] - c[i])"), "vabsdiff4"), 0);
}

TEST(Tiles, FewThreadsStartTheirLoadsBeforeTheirStores) {
    const TestKernel kernel(R"(
        kernel void k(global int* a, global int* b) {
            for (int i = 0; i < 4096; ++i) {
                a[i * 1024 + get_global_id(0)] = b[i * 1024 + get_global_id(0)] + 1;
                b[i * 1024 + get_global_id(0)] = i;
            }
        })",
                            launchOf({1024, 1, 1}, {64, 1, 1}));
    Ptx ptx = kernel.first(std::mem_fn(&Plan::earlyLoads));
    ptx.text.resize(ptx.text.find("st.global"));
    EXPECT_GE(occurrences(ptx, "ld.global"), 32);
}

TEST(Sums, ABlockGathersThoseThatNothingCanObserve) {
    const auto gathers = [](const std::string& statements) {
        const TestKernel kernel("kernel void k(global int* bins, global uchar* x) { const int i = get_global_id(0);" +
                                statements + "}");
        const Ptx second = kernel.candidates().at(1);
        return second.plan.gathersSums && occurrences(second, "weft_sums[1024]") == 1 &&
               occurrences(second, "atom.shared") > 0;
    };
    EXPECT_TRUE(gathers("atomic_inc(&bins[x[i]]);"));
    EXPECT_FALSE(gathers("x[i] = atomic_inc(&bins[x[i]]);"));
    EXPECT_FALSE(gathers("atomic_inc(&bins[x[i]]); x[i] = bins[0];"));
}

TEST(Sums, OnlyALoopOfSwapsThatAddsBecomesAnAtomicSum) {
    const auto ptxOf = [](const std::string& next, const std::string& more = "") {
        return TestKernel(R"(
            kernel void k(volatile global uint* total, global float* in) {
                const float x = in[get_global_id(0)];
                uint seen = *total, expected;
                do {
                    expected = seen;
                    const float old = as_float(expected);
                    seen = atomic_cmpxchg(total, expected, as_uint()" +
                          next + "));" + more + "} while (seen != expected); }")
            .general()
            .text;
    };
    EXPECT_THAT(ptxOf("old + x"), HasSubstr("atom.global.add.f32"));
    for (const std::string& ptx : {ptxOf("old * x"), ptxOf("old + old"), ptxOf("old + x", "++in[0];")})
        EXPECT_THAT(ptx, Not(HasSubstr("atom.global.add.f32")));
}

} // namespace
} // namespace weft::cuda
