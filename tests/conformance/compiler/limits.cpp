// Programs past each limit are refused by name, within a cap on memory and time.

#include "runtime/helpers.hpp"
#include "runtime/process.hpp"

namespace conformance {
namespace {

constexpr size_t memoryCap = size_t{3} << 30;
constexpr rlim_t secondsCap = 30;

/// `first`, then `step` for each level, with {0} for the level and {1} for the one before.
std::string tower(std::string first, fmt::string_view step, int levels) {
    for (int level = 1; level <= levels; ++level) {
        const int below = level - 1;
        first += '\n' + fmt::vformat(step, fmt::make_format_args(level, below));
    }
    return first + '\n';
}

std::string kernelWith(const std::string& body) {
    return "kernel void k(global int* out) { int x = *out; " + body + " }";
}

class Limits : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_WEFT();
        REQUIRE_CPU();
    }

    /// Builds and launches. Returns all that the driver said, or "ran".
    static std::string outcome(const std::string& source) {
        std::string said;
        const auto hear = [](const char* message, const void*, size_t, void* to) {
            *static_cast<std::string*>(to) += message;
        };
        cl_device_id id = device().id();
        const auto context = create<Context>(clCreateContext, nullptr, 1, &id, +hear, &said);
        const auto queue = create<Queue>(clCreateCommandQueue, context, id, 0);
        const char* text = source.c_str();
        const auto program = create<Program>(clCreateProgramWithSource, context, 1, &text, nullptr);
        int zero = 0;
        try {
            check(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0 -w", nullptr, nullptr));
            Kernel(queue, program)
                .run({.global = {1}},
                     create<Memory>(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero));
        } catch (const Error&) {
            return said;
        }
        return "ran";
    }

    static void expectOutcome(const std::string& source, const std::string& expected) {
        const auto underCaps = [&] {
            capMemory(memoryCap);
            const rlimit time{secondsCap, secondsCap};
            setrlimit(RLIMIT_CPU, &time);
            EXPECT_THAT(outcome(source), testing::HasSubstr(expected));
            EXPECT_EQ(outcome(kernelWith("*out = x;")), "ran");
            return !HasFailure();
        };
        device();
        EXPECT_EQ(inChild(underCaps), 0) << expected;
    }
};

TEST_F(Limits, MacrosThatDoubleAtEachLevel) {
    expectOutcome(tower("#define M0", "#define M{0} M{1} M{1}", 60) + kernelWith("M60"), "preprocess");
    expectOutcome(tower("#define M0(x) x x", "#define M{0}(x) M{1}(M{1}(x))", 8) + kernelWith("M8(;)"), "preprocess");
    expectOutcome(tower("#define M0 ;;;;;;;;", "#define M{0} M{1} M{1}", 60) + kernelWith("M60"), "tokens");
    expectOutcome(tower("#define M0 ++x;", "#define M{0} M{1} M{1}", 12) + kernelWith("M12 *out = x;"), "ran");
}

TEST_F(Limits, CallsThatMultiplyAtEachLevel) {
    const std::string helpers = "void inner(global int* p) {" + tower("", "atomic_inc(p);", 3000) + "}" +
                                "void outer(global int* p) {" + tower("", "inner(p);", 3000) + "}";
    expectOutcome(helpers + kernelWith("outer(out);"), "limit of 4000000 instructions");
}

TEST_F(Limits, LongChainsOfCallsAndTypes) {
    expectOutcome(tower("int f0(int x) { return x; }", "int f{0}(int x) {{ return f{1}(x); }}", 5000) +
                      kernelWith("*out = f5000(x);"),
                  "ran");
    expectOutcome(tower("typedef int T0;", "typedef struct {{ T{1} a; }} T{0};", 1000) +
                      kernelWith("T1000 t = *(global T1000*)out; *(global T1000*)out = t;"),
                  "ran");
}

TEST_F(Limits, UnrollingIsOnlyAHint) {
    expectOutcome(kernelWith("_Pragma(\"unroll\") for (int i = 0; i < 5000000; ++i) x = x * x + i; *out = x;"), "ran");
}

TEST_F(Limits, PrivateMemory) {
    for (const char* size : {"1L << 29", "1L << 32", "1L << 58"})
        expectOutcome(kernelWith(fmt::format("int a[{}]; a[x] = 1; *out = a[2 * x];", size)), "private memory");
    expectOutcome(kernelWith("int a[1 << 22]; a[x] = 1; *out = a[2 * x];"), "ran");
}

TEST_F(Limits, LocalMemory) {
    expectOutcome(kernelWith("local int a[1L << 32]; a[x] = 1; *out = a[2 * x];"), "bytes of local memory");
    expectOutcome(kernelWith("local int a[1L << 58]; a[x] = 1; *out = a[2 * x];"), "too large");
}

TEST_F(Limits, ProgramScopeVariables) {
    expectOutcome("global int a[1L << 40];" + kernelWith("*out = a[x];"), "no room");
    expectOutcome("constant int a[1L << 31] = {1};" + kernelWith("*out = a[x];"), "constant");
    expectOutcome("constant int a[1 << 20] = {1};" + kernelWith("*out = a[x];"), "ran");
}

TEST_F(Limits, WhatOnlyAHostCanDo) {
    expectOutcome(kernelWith("*(int*)__builtin_alloca(x) = 1;"), "variable amount of memory");
    expectOutcome(kernelWith("__asm__(\"hlt\");"), "inline assembly");
    expectOutcome(kernelWith("__builtin_debugtrap();"), "trapped");
    expectOutcome(kernelWith("if (x == 0) __builtin_unreachable(); *out = 1;"), "ran");
}

/// Only a function too large to inline keeps its arrays on the stack.
TEST_F(Limits, StackOverflow) {
    const std::string function =
        tower("int f(int x) { int a[1 << 22];", "a[x + {0}] = x; x = a[x * {1}] & 1;", 60) + "return x; }";
    expectOutcome(function + kernelWith(tower("", "x = f(x);", 300) + "*out = x;"), "overflowed its stack");
}

} // namespace
} // namespace conformance
