// The steps that change how one thread's code uses memory and registers.
#include "cuda/codegen/steps.hpp"

#include "test_kernel.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

namespace weft::cuda {
namespace {

Ptx exchanged(const TestKernel& kernel) {
    return kernel.first([](const Plan& plan) { return plan.exchangesLoads && plan.exchangesStores; });
}

TEST(Steps, StructsPassThroughSharedMemory) {
    const Ptx ptx = exchanged(TestKernel(R"(
        typedef struct { float4 a, b, c; } Three;
        kernel void k(global Three* out, global const Three* in) {
            const Three old = in[get_global_id(0)];
            out[get_global_id(0)] = (Three){old.b + 1, old.c + 1, old.a + 1};
        })"));
    EXPECT_EQ(occurrences(ptx, "ld.shared"), 6);
    EXPECT_EQ(occurrences(ptx, "st.shared"), 6);
}

TEST(Steps, StoresWithAGapOrAnObstacleAreNotExchanged) {
    for (const std::string_view source : {R"(
        kernel void k(global int* out) {
            for (int i = 0; i < 8; i += 2)
                out[8 * get_global_id(0) + i] = i;
        })",
                                          R"(
        kernel void k(global int* out, int place) {
            global int* row = out + 4 * get_global_id(0);
            row[0] = row[1] = 1;
            row[2] = row[3] = row[place];
        })"})
        EXPECT_EQ(occurrences(exchanged(TestKernel(source)), ".shared"), 0) << source;
}

TEST(Steps, ASmallPrivateArrayMayLieInRegisters) {
    const TestKernel kernel(R"(
        kernel void k(global int* out, global const int* in, int count) {
            int bins[6] = {0};
            for (int i = 0; i < count; ++i)
                ++bins[in[get_global_id(0) + i]];
            out[get_global_id(0)] = bins[count % 6];
        })");
    EXPECT_GT(occurrences(kernel.tuned(), ".local"), 0);
    EXPECT_EQ(occurrences(kernel.first(std::mem_fn(&Plan::selects)), ".local"), 0);
}

TEST(Steps, AClampedWindowIsUnrolledByItsWidth) {
    const TestKernel kernel(R"(
        kernel void k(global float* out, global const double* in) {
            const int x = get_global_id(0);
            double sum = 0;
            for (int i = max(x - 3, 0); i <= min(x + 3, 1000000); ++i)
                sum += in[i];
            out[x] = sum;
        })");
    // One more serves the edges.
    EXPECT_EQ(occurrences(kernel.tuned(), "ld.global"), 7 + 1);
}

TEST(Steps, DeepUnrollingTakesALoopOfKnownLengthWhole) {
    const TestKernel kernel(R"(
        kernel void k(global ulong* out, global const int* in) {
            ulong mask = 0;
            for (int i = 0; i < 200; ++i)
                if (in[get_global_id(0) + 4096 * i] > 0)
                    mask ^= 1UL << i % 64;
            out[get_global_id(0)] = mask;
        })");
    const Ptx ptx = kernel.first([](const Plan& plan) { return plan.unroll == 32 && !plan.tiled(); });
    EXPECT_EQ(occurrences(ptx, "ld.global"), 200);
}

TEST(Steps, AnUpdateUnderTwoConditionsIsChosenOnce) {
    const TestKernel kernel(R"(
        kernel void k(global int* out, int a, int b, int step) {
            const int id = get_global_id(0);
            out[id] += id > a ? (id * 7 < b ? step : 0) : 0;
        })");
    EXPECT_EQ(occurrences(kernel.tuned(), "selp"), 1);
    EXPECT_EQ(occurrences(kernel.tuned(), ", 0, %p"), 0);
}

TEST(Steps, AnIndexThatMayWrapGetsItsOwnAddress) {
    const TestKernel kernel(R"(
        kernel void k(global char* out, global const char* in, global const short* places) {
            const short place = places[get_global_id(0)];
            global const char* middle = in + 32768;
            out[get_global_id(0)] = middle[(short)(place + 32749)] + middle[place];
        })");
    for (const Ptx& ptx : {kernel.general(), kernel.tuned()}) {
        EXPECT_EQ(occurrences(ptx, ", 32749;"), 1);
        EXPECT_EQ(occurrences(ptx, "32749]") + occurrences(ptx, "65517]"), 0);
    }
}

TEST(Steps, ShortsAreNegatedBySubtraction) {
    const TestKernel kernel(R"(
        kernel void k(global int* out, global const short* in) {
            out[0] = (short)-in[0];
            out[1] = (short)abs(in[1]);
        })");
    const Ptx ptx = kernel.tuned();
    EXPECT_EQ(occurrences(ptx, "sub.u16"), 2);
    EXPECT_EQ(occurrences(ptx, "neg.s16") + occurrences(ptx, "abs.s16"), 0);
}

TEST(Steps, BesideShortExtremesEqualityIsNegatedInequality) {
    const std::string alone = "\n\tsetp.eq.b16 \t%p2, %rs5, 7;";
    EXPECT_EQ(withoutFusedExtremes(alone), alone);
    EXPECT_THAT(withoutFusedExtremes("\tmin.s16 \t%rs5, %rs4, 7;" + alone),
                testing::HasSubstr("setp.ne.b16 differs, %rs5, 7; not.pred %p2, differs;"));
}

TEST(Steps, AnEarlyLoadStaysBehindAContinue) {
    const TestKernel kernel(R"(
        kernel void k(global uint* out, global const uint* in) {
            uint draw = get_global_id(0), tries = 0;
            for (;;) {
                draw = draw * 1664525 + 1013904223;
                ++tries;
                if (draw >= 1000003)
                    continue;
                if (in[draw] == 77)
                    break;
            }
            out[get_global_id(0)] = tries;
        })");
    const std::string text = kernel.first([](const Plan& plan) { return plan.earlyLoads && !plan.tiled(); }).text;
    const std::size_t guard = text.find(", 100000");
    ASSERT_NE(guard, std::string::npos);
    EXPECT_LT(text.find("bra", guard), text.find("ld.global"));
}

TEST(Steps, OnlyKernelsThatCannotTellRunBackwards) {
    const auto reversible = [](std::string_view statement) {
        return TestKernel(fmt::format("kernel void k(global volatile int* flags) {{ {}; }}", statement))
            .tuned()
            .plan.reversible;
    };
    EXPECT_TRUE(reversible("flags[get_global_id(0)] = 1"));
    EXPECT_TRUE(reversible("barrier(CLK_LOCAL_MEM_FENCE); flags[get_group_id(0)] = 1"));
    EXPECT_FALSE(reversible("while (!flags[get_group_id(0)]) {} flags[get_group_id(0) + 1] = 1"));
    EXPECT_FALSE(reversible(R"(asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(*flags)))"));
}

TEST(Steps, HintsReachEveryReadOnlyLoad) {
    const TestKernel kernel(
        "kernel void k(global int* out, global const int* in) { *out = in[in[get_global_id(0)]]; }");
    const auto with = [&](Caching caching) {
        return kernel.first([&](const Plan& plan) { return plan.caching == caching; });
    };
    EXPECT_EQ(occurrences(with(Caching::Ahead), "ld.global.nc.L2::256B.b32"), 2);
    EXPECT_EQ(occurrences(with(Caching::Streaming), "ld.global.cs.nc.b32"), 2);
}

} // namespace
} // namespace weft::cuda
