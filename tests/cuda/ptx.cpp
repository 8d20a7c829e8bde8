#include "support/error.hpp"
#include "test_kernel.hpp"

#include <gmock/gmock.h>

namespace weft::cuda {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view copyKernel = R"(
    kernel void copy(global float* out, global const float* in) { out[get_global_id(0)] = in[get_global_id(0)]; })";

constexpr std::string_view reverseKernel = R"(
    kernel void reverse(global int* data) {
        local int tile[128];
        tile[get_local_id(0)] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[127 - get_local_id(0)];
    })";

TEST(Ptx, TargetAndVersionFollowTheCardAndTheDriver) {
    const TestKernel kernel(copyKernel);
    const auto header = [&](unsigned capability, unsigned driver) { return kernel.general({capability, driver}).text; };
    EXPECT_THAT(header(90, 13000), HasSubstr(".version 9.0\n.target sm_90\n"));
    EXPECT_THAT(header(61, 11070), HasSubstr(".version 7.7\n.target sm_61\n"));
    EXPECT_THAT(header(86, 12040), HasSubstr(".version 8.4\n.target sm_86\n"));
    EXPECT_THAT(header(89, 12060), HasSubstr(".version 8.5\n.target sm_89\n"));
    EXPECT_THAT(header(120, 12080), HasSubstr(".version 8.7\n.target sm_120\n"));
    EXPECT_THAT(header(150, 15020), HasSubstr(".version 9.0\n.target sm_121\n"));
}

TEST(Ptx, TheLaunchBlockIsReadInPlace) {
    const TestKernel kernel(R"(
        typedef struct { int values[40]; } Table;
        kernel void k(global int* out, constant int* index, Table table) { out[0] = table.values[3] + index[1]; })");
    EXPECT_THAT(kernel.general().text, AllOf(HasSubstr("ld.param"), HasSubstr("ld.global.nc"), HasSubstr("st.global"),
                                             Not(HasSubstr(".local"))));
}

TEST(Ptx, OnlyBuffersKnownToBeApartUseTheReadOnlyCache) {
    const TestKernel kernel(copyKernel);
    EXPECT_THAT(kernel.general().text, AllOf(HasSubstr("ld.global"), Not(HasSubstr("ld.global.nc"))));
    EXPECT_THAT(kernel.tuned().text, HasSubstr("ld.global.nc"));
}

TEST(Ptx, LocalMemoryIsDynamicSharedMemory) {
    EXPECT_THAT(TestKernel(reverseKernel).general().text,
                AllOf(HasSubstr(".extern .shared .align 128"), HasSubstr("st.shared"), HasSubstr("bar.sync"),
                      HasSubstr("ld.shared")));
}

TEST(Ptx, LaunchBoundsComeFromTheFacts) {
    const TestKernel kernel(reverseKernel);
    EXPECT_THAT(kernel.general().text, HasSubstr(".maxntid 1024"));
    EXPECT_THAT(kernel.tuned().text, HasSubstr(".reqntid 128, 1, 1"));
    const TestKernel required("__attribute__((reqd_work_group_size(64, 2, 1)))" + std::string(reverseKernel));
    EXPECT_THAT(required.general().text, HasSubstr(".maxntid 128"));
}

TEST(Ptx, ArithmeticIsNeitherFusedFurtherNorApproximated) {
    const TestKernel kernel(R"(
        kernel void k(global float* x, global double* y) {
            const float product = x[0] * x[1];
            x[2] = product + x[3];
            x[4] = x[5] * x[6] + x[7];
            y[0] = sqrt(y[1]) / y[2];
        })");
    for (const Ptx& ptx : {kernel.general(), kernel.tuned()}) {
        EXPECT_THAT(ptx.text, AllOf(HasSubstr("mul.rn.f32"), HasSubstr("add.rn.f32"), HasSubstr("fma.rn.f32"),
                                    HasSubstr("sqrt.rn.f64"), HasSubstr("div.rn.f64")));
        EXPECT_THAT(ptx.text, Not(ContainsRegex("ftz|approx")));
    }
}

TEST(Ptx, DivisionsAndRootsAreAsExactAsTheOptionsAsk) {
    constexpr std::string_view source = "kernel void k(global float2* x) { x[0] = sqrt(x[1]) / x[2]; }";
    const auto ptxWith = [&](const char* options) {
        return TestKernel(source, launchOf({1, 1, 1}, {1, 1, 1}), options).general();
    };
    EXPECT_THAT(ptxWith("").text, AllOf(HasSubstr("div.full.f32"), HasSubstr("sqrt.approx.f32")));
    EXPECT_THAT(ptxWith("-cl-fp32-correctly-rounded-divide-sqrt").text,
                AllOf(HasSubstr("div.rn.f32"), HasSubstr("sqrt.rn.f32")));
    const Ptx relaxed = ptxWith("-cl-fast-relaxed-math");
    EXPECT_EQ(occurrences(relaxed, "rcp.approx"), 2);
    EXPECT_EQ(occurrences(relaxed, "sqrt.approx"), 2);
}

TEST(Ptx, TheAssemblerNeverSeesAConstantToApproximate) {
    const TestKernel kernel("kernel void k(global float* x) { x[0] = x[1] / get_global_size(0) + native_sin(3.0f); }");
    EXPECT_THAT(kernel.tuned().text,
                AllOf(ContainsRegex("div.full.f32[^;]*, %r[0-9]+;"), Not(ContainsRegex("approx[^;]*0f"))));
}

TEST(Ptx, OnlyLinearFilteringUsesTextures) {
    const auto ptxWith = [](const std::string& filter) {
        return TestKernel(R"(
            constant sampler_t sampler = CLK_ADDRESS_CLAMP | )" +
                          filter + R"(;
            kernel void k(global float4* x, read_only image3d_t unused, read_only image3d_t volume) {
                x[0] = read_imagef(volume, sampler, x[1]) + read_imagef(volume, sampler, x[2]);
            })")
            .general();
    };
    const Ptx linear = ptxWith("CLK_FILTER_LINEAR");
    EXPECT_EQ(occurrences(linear, "tex.3d"), 2);
    ASSERT_EQ(linear.textures.size(), 1);
    EXPECT_EQ(linear.textures[0].sampler, WEFT_ADDRESS_CLAMP | WEFT_FILTER_LINEAR);
    EXPECT_TRUE(ptxWith("CLK_FILTER_NEAREST").textures.empty());
}

TEST(Ptx, NativeFunctionsAreSingleInstructions) {
    const TestKernel kernel(R"(
        kernel void k(global float* x) {
            x[0] = native_exp2(x[1]) + native_log2(x[2]) + native_sin(x[3]) + native_cos(x[4]) + native_sqrt(x[5]) +
                   native_rsqrt(x[6]) + native_recip(x[7]);
        })");
    const Ptx ptx = kernel.general();
    for (const std::string name : {"ex2", "lg2", "sin", "cos", "\tsqrt", "rsqrt", "rcp"})
        EXPECT_EQ(occurrences(ptx, name + ".approx"), 1) << name;
}

TEST(Ptx, LibraryFunctionsLeaveNothingUndefined) {
    const TestKernel kernel(R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float4* f, global double* d, global half* h, global long* l, read_only image2d_t image,
                      sampler_t sampler) {
            f[0] = pow(sin(f[1]), f[2]) + read_imagef(image, sampler, f[3].xy);
            d[0] = tgamma(d[1]) + fmod(d[2], d[3]) + cos(d[4]);
            h[0] = exp(h[1]) * h[2];
            l[0] = mad_sat(l[1], l[2], l[3]) / convert_long_sat_rte(d[5]);
            printf("%s %v4f\n", "text", f[0]);
        })");
    for (const Gpu& gpu : {hopper, Gpu{.capability = 52, .driverVersion = 11070}})
        EXPECT_THAT(kernel.general(gpu).text, AllOf(HasSubstr(".entry"), Not(HasSubstr(".extern .func"))));
}

TEST(Ptx, GenericPointersAreResolvedWherePossible) {
    const std::string store = "void store(int* to) { *to = 1; }\n";
    const TestKernel known(store + "kernel void k(global int* a, local int* b) { store(a); store(b); }");
    EXPECT_THAT(known.general().text, AllOf(HasSubstr("st.global"), HasSubstr("st.shared"), Not(HasSubstr("cvta"))));

    const TestKernel open(store + R"(
        kernel void k(global int* a, local int* b) {
            int* either = a[1] ? (int*)a : (int*)b;
            store(either);
            a[2] = to_local(either) != 0;
        })");
    EXPECT_THAT(open.general().text, AllOf(HasSubstr("cvta.shared"), HasSubstr("isspacep.shared")));
}

TEST(Ptx, StructsAreCopiedBetweenAddressSpaces) {
    const TestKernel kernel(R"(
        typedef struct { int values[70]; } Table;
        kernel void k(global Table* out, constant Table* in, Table own, int i) {
            own.values[i] = 1;
            out[0] = in[i];
            out[1] = own;
        })");
    EXPECT_THAT(kernel.general().text, AllOf(HasSubstr("st.global"), Not(HasSubstr("memcpy"))));
}

TEST(Ptx, ConstantTablesMayHoldPointers) {
    const TestKernel kernel(R"(
        constant int first[] = {1, 2, 3}, second[] = {4, 5, 6};
        constant int* constant rows[] = {first, second, 0, first + 1};
        kernel void k(global int* x) { x[0] = rows[x[1]][x[2]]; })");
    EXPECT_THAT(kernel.general().text, AllOf(HasSubstr("ld.global.nc"), HasSubstr("generic(weft_constant")));
}

TEST(Ptx, OrderedAtomicsGetFencesOfTheirScope) {
    const auto ptxOf = [](const std::string& statement) {
        return TestKernel("kernel void k(global atomic_int* g, local atomic_int* l) {" + statement + ";}")
            .general()
            .text;
    };
    EXPECT_THAT(ptxOf("atomic_fetch_add_explicit(g, 1, memory_order_relaxed)"),
                AllOf(HasSubstr("atom.global.add"), Not(HasSubstr("fence"))));
    EXPECT_THAT(ptxOf("atomic_fetch_add(g, 1)"), ContainsRegex("fence.sc.gpu.*atom.global.add.*fence.acquire.gpu"));
    EXPECT_THAT(ptxOf("atomic_store_explicit(g, 1, memory_order_release, memory_scope_work_group)"),
                ContainsRegex("fence.release.cta.*st.relaxed.cta.global"));
    EXPECT_THAT(ptxOf("atomic_exchange(l, 1)"), ContainsRegex("fence.sc.cta.*atom.shared.exch"));
    EXPECT_THAT(ptxOf("atomic_load_explicit(g, memory_order_relaxed)"), Not(HasSubstr("mmio")));
}

TEST(Ptx, SubGroupsAreWarps) {
    const TestKernel kernel(R"(
        kernel void k(global int* x) {
            x[get_global_id(0)] = sub_group_reduce_add(x[get_global_id(0)]) + sub_group_any(x[0] > get_sub_group_local_id());
            sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
        })");
    EXPECT_THAT(kernel.general().text, AllOf(HasSubstr("shfl.sync.idx"), HasSubstr("vote.sync.ballot"),
                                             HasSubstr("bar.warp.sync"), Not(HasSubstr("activemask"))));
}

TEST(Ptx, ASubGroupOperationUnderADivergentBranchTakesTheActiveLanes) {
    const TestKernel kernel(R"(
        kernel void k(global uint* x, int rounds) {
            for (int round = 0; round < rounds; ++round)
                x[get_global_id(0)] = sub_group_broadcast(x[get_global_id(0)], round);
            if (x[get_global_id(0)] > 5)
                x[get_global_id(0)] = sub_group_ballot(x[get_global_id(0)] > 9).x;
        })");
    EXPECT_EQ(occurrences(kernel.general(), "activemask"), 1);
}

TEST(Ptx, InlinePtxPassesThrough) {
    const TestKernel kernel(R"(
        kernel void k(global uint* x, global float* y) {
            uint swapped;
            float value;
            asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(swapped) : "r"(x[0]));
            asm volatile("ld.global.cg.f32 %0, [%1];" : "=f"(value) : "l"(y + 1) : "memory");
            x[0] = swapped;
            y[0] = value;
        })");
    EXPECT_THAT(kernel.general().text, AllOf(ContainsRegex("prmt.b32 %r[0-9]+, %r[0-9]+, 0, 0x0123;"),
                                             ContainsRegex("ld.global.cg.f32 %r[0-9]+, .%rd[0-9]+.;")));
}

TEST(Ptx, BadInlinePtxIsAnErrorAndNoMore) {
    const TestKernel kernel(
        R"(kernel void k(global int* x) { asm volatile("mov.b32 %0, %1;" : "=r"(x[0]) : "n"(x[1])); })");
    EXPECT_THROW((void)kernel.general(), Error);
}

TEST(Ptx, NamesThatPtxForbidsAreReplaced) {
    const TestKernel kernel(R"(
        __attribute__((noinline, cold)) int WARP_SZ(int x) { return x * x; }
        kernel void größe(global int* x) { x[0] = WARP_SZ(x[1]); })");
    const Ptx ptx = kernel.general();
    EXPECT_THAT(ptx.entry, testing::MatchesRegex("[a-z_]+"));
    EXPECT_THAT(ptx.text, AllOf(HasSubstr(".entry " + ptx.entry), Not(HasSubstr("WARP_SZ"))));
}

} // namespace
} // namespace weft::cuda
