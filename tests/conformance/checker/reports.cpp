// What a finding does, and what the checker knows about a launch.

#include "checker/fixture.hpp"

#include <fstream>

namespace conformance {
namespace {

using testing::HasSubstr;

TEST_F(Checker, SkipsOnlyTheBadAccesses) {
    const Kernel kernel = device().kernel(R"(
        kernel void shift(global int* out, global const int* in) {
            int i = get_global_id(0);
            out[i] = in[i - 5] + 1;
        })");
    constexpr size_t count = 100'000;
    const auto whole = device().buffer<int>(count + 100, 7);
    const Memory part = subBuffer(whole, 0, count * sizeof(int));
    const auto in = device().buffer<int>(count + 100, 1);
    kernel.setArguments(part, in);
    EXPECT_EQ(countReports(reports(kernel, {.global = {count + 100}})), 2);
    EXPECT_TRUE(same(whole.read(), tabulate<int>(count + 100, [](size_t i) { return i < 5 ? 1 : i < count ? 2 : 7; })));
}

TEST_F(Checker, ReportsASiteOnceAndFailsEveryLaunch) {
    const Kernel kernel = device().kernel("kernel void plane(global short* image) {\n"
                                          "    image[get_global_id(1) * 10 + get_global_id(0)] = 1;\n"
                                          "}");
    const auto image = device().buffer<short>(57);
    kernel.setArguments(image);
    const Range range = {.global = {8, 4}, .local = {4, 2}, .offset = {2, 3}};
    const std::string report = "out-of-bounds write, in the kernel plane\n"
                               "    at <source>:2:53\n"
                               "        image[get_global_id(1) * 10 + get_global_id(0)] = 1;\n"
                               "    work-item 7,5 (local id 1,0 of group 1,1) writes 2 bytes\n"
                               "    at offset 114 of the global argument 'image', which has 114 bytes\n";
    const std::string failure = "weft: a command failed: the kernel plane: out-of-bounds write at <source>:2:53\n";
    EXPECT_EQ(reports(kernel, range), "weft: " + report + failure);
    EXPECT_EQ(reports(kernel, range), failure);
    EXPECT_EQ(reports(kernel, {.global = {7, 6}}, CL_COMPLETE), "");
    if (const char* log = std::getenv("WEFT_CHECK_LOG")) {
        EXPECT_THAT((std::ostringstream() << std::ifstream(log).rdbuf()).str(), testing::EndsWith(report));
        EXPECT_EQ(std::remove(log), 0);
    }
}

TEST_F(Checker, KnowsWhatABuffersFlagsAllow) {
    const Program program = device().build(R"(
        kernel void set(global float4* out) { out->y = 1; }
        kernel void add(global float4* out) { out->y += 1; })");
    const Memory out = newBuffer(16, CL_MEM_WRITE_ONLY);
    const Kernel set = device().kernel(program, "set");
    const Kernel add = device().kernel(program, "add");
    set.setArguments(out);
    add.setArguments(out);
    EXPECT_EQ(reports(set, {.global = {1}}, CL_COMPLETE), "");
    EXPECT_THAT(reports(add, {.global = {1}}), HasSubstr("read of a write-only buffer"));
    const Memory readOnly = newBuffer(256, CL_MEM_READ_ONLY);
    const Memory part = subBuffer(readOnly, 0, 16);
    set.setArguments(part);
    EXPECT_THAT(reports(set, {.global = {1}}), HasSubstr("write to read-only memory"));
    add.setArguments(Memory());
    EXPECT_THAT(reports(add, {.global = {1}}), HasSubstr("argument 'out', which has 0 bytes"));
}

TEST_F(Checker, BoundsASharedPointerByItsAllocation) {
    const Kernel kernel = device().kernel("kernel void poke(global int* p, int at) { p[at] = 1; }");
    auto* memory = static_cast<int*>(clSVMAlloc(device().context(), 0, 10 * sizeof(int), 0));
    const auto poke = [&](int* pointer, int at, cl_int status) {
        check(clSetKernelArgSVMPointer(kernel, 0, pointer));
        kernel.setArgument(1, at);
        return reports(kernel, {.global = {1}}, status);
    };
    EXPECT_EQ(poke(memory + 4, -4, CL_COMPLETE), "");
    EXPECT_THAT(poke(memory + 4, 6, CL_OUT_OF_RESOURCES), HasSubstr("offset 40 of the global argument 'p'"));
    std::array<int, 2> ofTheHost{};
    EXPECT_EQ(poke(ofTheHost.data(), 1, CL_COMPLETE), "");
    EXPECT_EQ(ofTheHost[1], 1);
    clSVMFree(device().context(), memory);
}

TEST_F(Checker, CountsTheWorkItemsOfAnUnevenLastGroup) {
    const Kernel kernel = device().kernel(R"(
        kernel void reverse(global int* out, int uneven) {
            local int tile[16];
            int l = get_local_id(0);
            tile[l] = l;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = tile[(uneven ? get_local_size(0) : 16) - 1 - l];
        })",
                                          "-cl-std=CL3.0");
    const auto out = device().buffer<int>(21);
    kernel.setArguments(out, 1);
    EXPECT_EQ(reports(kernel, {.global = {21}, .local = {16}}, CL_COMPLETE), "");
    kernel.setArguments(out, 0);
    EXPECT_THAT(reports(kernel, {.global = {21}, .local = {16}}), HasSubstr("work-item 16 (local id 0 of group 1)"));
}

} // namespace
} // namespace conformance
