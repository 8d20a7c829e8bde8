// OpenCL C 3.1, C++ for OpenCL, and the kernel clock.
#include "../../../src/support/newer_api.hpp"
#include "harness/test.hpp"

namespace conformance {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<cl_int> resultsOf(const std::string& source, const std::string& options, size_t count) {
    const auto out = device().buffer<cl_int>(count);
    device().kernel(source, options).run({.global = {1}}, out);
    return out.read();
}

TEST(Dialects, OpenClC31) {
    SKIP_UNLESS(device().info<cl_version>(CL_DEVICE_NUMERIC_VERSION) >= CL_MAKE_VERSION(3, 1, 0), "needs OpenCL 3.1");
    EXPECT_THAT(resultsOf(R"(kernel void k(global int* out) {
        out[0] = __OPENCL_C_VERSION__;
        out[1] = CL_VERSION_3_1;
        out[2] = __OPENCL_VERSION__;
        out[3] = bit_reverse(0x40000000) + dot((char4)2, (char4)3) + sub_group_shuffle((char)1, 0) + sub_group_rotate(1, 0);
    })",
                          "-cl-std=CL3.1 -Werror", 4),
                ElementsAre(310, 310, 310, 28));
    EXPECT_STATUS(clBuildProgram(device().program("kernel void k() {}"), 0, nullptr, "-cl-std=CL3.2", nullptr, nullptr),
                  CL_INVALID_BUILD_OPTIONS);
}

TEST(Dialects, EveryListedVersionBuilds) {
    for (const auto& [version, name] : device().info<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
        const cl_int number = CL_VERSION_MAJOR(version) * 100 + CL_VERSION_MINOR(version) * 10;
        if (number > 100)
            EXPECT_THAT(resultsOf("kernel void k(global int* out) { *out = __OPENCL_C_VERSION__; }",
                                  fmt::format("-cl-std=CL{}.{}", number / 100, number / 10 % 10), 1),
                        ElementsAre(number));
    }
}

TEST(Dialects, CxxTemplatesClassesAndLambdas) {
    REQUIRE("cl_ext_cxx_for_opencl");
    EXPECT_EQ(device().info<cl_version>(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT),
              cl_version{CL_MAKE_VERSION(1, 0, 0)});
    const std::string source = R"(
        namespace shapes {
        template <typename T, int N> struct Row {
            T cells[N];
            Row(T first) { for (T& cell : cells) cell = first++; }
            template <typename F> T fold(F f) const { T total = 0; for (T cell : cells) total = f(total, cell); return total; }
        };
        }
        struct Tally { int& count; ~Tally() { ++count; } };
        struct Pair { int a, b; Pair operator+(Pair other) const { return {a + other.a, b + other.b}; } };
        int max(Pair pair) { return max(pair.a, pair.b); }
        kernel void k(global int* out) {
            const int weight = 2;
            out[0] = __OPENCL_CPP_VERSION__;
            out[1] = shapes::Row<float, 3>(1).fold([=](float total, float cell) { return total + weight * cell; });
            out[2] = max(Pair{1, 5} + Pair{7, 1});
            Tally tally{out[3]};
        })";
    EXPECT_THAT(resultsOf(source, "-cl-std=CLC++", 4), ElementsAre(100, 12, 8, 1));
    if (onWeft())
        EXPECT_THAT(resultsOf(source, "-cl-std=CLC++2021", 4), ElementsAre(202100, 12, 8, 1));
}

TEST(Dialects, CxxConstructsProgramScopeObjectsOnce) {
    REQUIRE("cl_ext_cxx_for_opencl");
    const Program program = device().build(R"(
        global int made = 10;
        struct Counter { int value; Counter(int scale) : value(scale * ++made) {} ~Counter() { made = -1; } };
        global Counter first(1), second(100);
        kernel void k(global int* out) { out[0] = first.value++; out[1] = second.value; out[2] = made; })",
                                           "-cl-std=CLC++ -g");
    EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
    const auto out = device().buffer<cl_int>(3);
    for (const int first : {11, 12}) {
        device().kernel(program, "k").run({.global = {1}}, out);
        EXPECT_THAT(out.read(), ElementsAre(first, 1200, 12));
    }
}

TEST(Dialects, CxxRefusesWhatTheLanguageLacks) {
    REQUIRE("cl_ext_cxx_for_opencl");
    const auto expectRefused = [](const char* source, const char* cause) {
        EXPECT_THAT([&] { device().build(source, "-cl-std=CLC++"); }, testing::ThrowsMessage<Error>(HasSubstr(cause)));
    };
    expectRefused("struct A { virtual void f() {} }; kernel void k() {}", "virtual");
    expectRefused("kernel void k() { throw 1; }", "throw");
    expectRefused("kernel void k(global int* out) { *out = *new int; }", "new");
}

TEST(KernelClock, NeverFallsAndDoesRise) {
    REQUIRE("cl_khr_kernel_clock");
    EXPECT_EQ(device().info<cl_bitfield>(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR), 7U);
    const auto out = device().buffer<cl_int>(64);
    device()
        .kernel(R"(
        #define CHECK(scope) { \
            ulong first = clock_read_##scope(), last = first; \
            for (int reads = 0; last == first && reads < 1 << 24; ++reads) last = as_ulong(clock_read_hilo_##scope()); \
            out[get_global_id(0)] += last > first; }
        kernel void k(global int* out) { CHECK(device) CHECK(work_group) CHECK(sub_group) })",
                "-cl-std=CL3.0")
        .run({.global = {64}}, out);
    EXPECT_THAT(out.read(), testing::Each(3));
}

} // namespace
} // namespace conformance
