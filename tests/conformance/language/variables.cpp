// Where a kernel's data lives: arguments, local and program-scope variables, blocks and generic pointers.

#include "harness/test.hpp"

namespace conformance {
namespace {

using testing::ElementsAre;

TEST(Variables, ArgumentsOfEverySizeAndAlignment) {
    struct Record {
        cl_char tag;
        cl_float4 vector;
        std::array<cl_short, 5> table;
    };
    const auto out = device().buffer<int>(5);
    device()
        .kernel(R"(
        typedef struct { char tag; float4 vector; short table[5]; } Record;
        kernel void sum(char a, Record r, short b, int3 c, uchar d, long16 e, global int* out) {
            r.table[get_global_id(0)] += r.tag;
            out[get_global_id(0)] = a + b + c.z + d + e.sf + r.vector.w + r.table[get_global_id(0)] + r.table[0];
        })")
        .run({.global = {5}}, cl_char{-1}, Record{7, {{0, 0, 0, 100}}, {0, 10, 20, 30, 40}}, cl_short{-2},
             cl_int3{{0, 0, 1000}}, cl_uchar{203}, cl_long16{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 10000}},
             out);
    // Each work-item changes only its own copy.
    EXPECT_THAT(out.read(), ElementsAre(11314, 11317, 11327, 11337, 11347));
}

TEST(Variables, LocalsDoNotOverlap) {
    const auto out = device().buffer<int>(8);
    const Kernel kernel = device().kernel(R"(
        kernel void mix(global int* out, local char* extra, local long4* wide) {
            local char bytes[9];
            local int single;
            local float8 vectors[8];
            size_t i = get_local_id(0), next = (i + 1) % 8;
            bytes[i] = i; vectors[i] = 10 * i; extra[i] = 1; wide[i] = 100 * i;
            if (i == 0)
                single = 1000;
            barrier(CLK_LOCAL_MEM_FENCE);
            bool aligned = (size_t)vectors % 32 == 0 && (size_t)wide % 32 == 0;
            out[i] = aligned ? bytes[next] + vectors[next].s7 + extra[next] + wide[next].w + single : -1;
        })");
    kernel.run({.global = {8}, .local = {8}}, out, Local{9}, Local{256});
    EXPECT_TRUE(same(out.read(), tabulate<int>(8, [](size_t i) { return (i + 1) % 8 * 111 + 1001; })));
}

TEST(Variables, EachKernelCountsOnlyItsOwnLocalMemory) {
    REQUIRE_WEFT();
    const Program program = device().build(R"(
        kernel void packed(global int* p) { local char a; local int4 b[4]; local char c; a = c = *p; b[*p] = 1; }
        kernel void none(global int* p) { *p = sub_group_reduce_add(1); }
        kernel void collective(global int* p) { *p = work_group_reduce_add(1); })",
                                           "-cl-std=CL3.0");
    const auto bytes = [&](const char* name) {
        return info<cl_ulong>(clGetKernelWorkGroupInfo, device().kernel(program, name), device().id(),
                              CL_KERNEL_LOCAL_MEM_SIZE);
    };
    EXPECT_EQ(bytes("packed"), 66U);
    EXPECT_EQ(bytes("none"), 0U);
    EXPECT_GT(bytes("collective"), 0U);
}

TEST(Variables, KernelCallsKernel) {
    const Program program = device().build(R"(
        typedef struct { int a, b; } Pair;
        kernel void inner(global int* out, Pair pair) { out[get_global_id(0)] += pair.a * pair.b++; }
        kernel void outer(global int* out) { Pair pair = {2, 3}; inner(out, pair); inner(out, pair); })");
    const auto out = device().buffer<int>(3);
    device().kernel(program, "outer").run({.global = {3}}, out);
    device().kernel(program, "inner").run({.global = {2}}, out, std::array{5, 10});
    EXPECT_THAT(out.read(), ElementsAre(62, 62, 12));
}

TEST(Variables, ProgramScopeIsSharedAndMayHoldPointers) {
    REQUIRE("__opencl_c_program_scope_global_variables");
    const Program program = device().build(R"(
        constant int primes[] = {2, 3, 5};
        global int counts[3] = {10, 20, 30};
        global struct { char tag; global int* count; constant int* prime; float3 v; } links = {1, counts + 1, primes + 2, (float3)(1, 2, 3)};
        global int* constant last = &counts[2];
        int next(void) { static global int calls; return ++calls; }
        kernel void change() { *links.count += *links.prime + next(); ++*last; }
        kernel void report(global int* out) {
            out[0] = counts[1]; out[1] = counts[2]; out[2] = next(); out[3] = links.prime - primes + links.v.z;
        })",
                                           "-cl-std=CL3.0");
    const auto out = device().buffer<int>(4);
    for (int round = 0; round < 2; ++round)
        device().kernel(program, "change").run({.global = {1}});
    device().kernel(program, "report").run({.global = {1}}, out);
    EXPECT_THAT(out.read(), ElementsAre(33, 32, 3, 5));
}

TEST(Variables, ProgramsOfOneSourceShareNone) {
    REQUIRE("__opencl_c_program_scope_global_variables");
    const auto out = device().buffer<int>(1);
    const auto build = [] {
        return device().kernel("global int calls = 10; kernel void k(global int* out) { *out = ++calls; }",
                               "-cl-std=CL3.0");
    };
    const auto next = [&](const Kernel& kernel) {
        kernel.run({.global = {1}}, out);
        return out.read().front();
    };
    const Kernel first = build();
    EXPECT_EQ(next(first), 11);
    EXPECT_EQ(next(build()), 11);
    EXPECT_EQ(next(build()), 11);
    EXPECT_EQ(next(first), 12);
}

TEST(Variables, Blocks) {
    REQUIRE_WEFT();
    const auto out = device().buffer<int>(4);
    device()
        .kernel(R"(
        int (^const twice)(int) = ^(int x) { return 2 * x; };
        kernel void k(global int* out) {
            int id = get_global_id(0);
            int (^add)(int) = ^(int x) { return twice(x) + id; };
            out[id] = add(10);
        })",
                "-cl-std=CL2.0")
        .run({.global = {4}}, out);
    EXPECT_THAT(out.read(), ElementsAre(20, 21, 22, 23));
}

TEST(Variables, GenericPointersKnowTheirSpace) {
    REQUIRE("__opencl_c_generic_address_space");
    const auto out = device().buffer<int>(24, 30);
    device()
        .kernel(R"(
        kernel void k(global int* out) {
            local int shared[24];
            int id = get_local_id(0), own = 10;
            shared[id] = 20;
            int* p = id % 3 == 0 ? (int*)&own : id % 3 == 1 ? (int*)&shared[id] : (int*)&out[id];
            out[id] = *p + (to_private(p) ? 1 : 0) + (to_local(p) ? 2 : 0) + (to_global(p) ? 4 : 0);
        })",
                "-cl-std=CL3.0")
        .run({.global = {24}, .local = {24}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<int>(24, [](size_t i) { return std::array{11, 22, 34}[i % 3]; })));
}

// A driver that took `a` or `b` for unwritten could assume that they do not overlap, and reuse the first load.
TEST(Variables, WritesAreFollowedThroughHelpersAndVariables) {
    for (const char* write : {"set(b)", "global int* p; p = b; *p = 5", "*same(b) = 5", "Box box = {b}; *box.p = 5",
                              "*(global int*)(ulong)b = 5", "vstore2((int2)5, 0, b)", "atomic_xchg(b, 5)"}) {
        const Kernel kernel = device().kernel(R"(
            typedef struct { global int* p; } Box;
            void set(global int* p) { *p = 5; }
            global int* same(global int* p) { return p; }
            kernel void k(const global int* a, global int* b, global int* out) { int first = *a; )" +
                                              std::string(write) + "; *out = first * 10 + *a; }");
        const auto both = device().buffer<int>(2, 1);
        const auto out = device().buffer<int>(1);
        kernel.run({.global = {1}}, both, both, out);
        EXPECT_EQ(out.read()[0], 15) << write;
    }
}

} // namespace
} // namespace conformance
