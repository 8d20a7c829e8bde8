// What programs expect of a device whose vendor is NVIDIA.
#include "harness/test.hpp"

#include <bit>

namespace conformance {
namespace {

TEST(Nvidia, AttributesDescribeTheCard) {
    REQUIRE("cl_nv_device_attribute_query");
    EXPECT_GE(device().info<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), 5);
    EXPECT_LE(device().info<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), 9);
    EXPECT_EQ(device().info<cl_uint>(CL_DEVICE_WARP_SIZE_NV), 32);
    EXPECT_GE(device().info<cl_uint>(CL_DEVICE_REGISTERS_PER_BLOCK_NV), 32768);
    EXPECT_EQ(device().info<cl_bool>(CL_DEVICE_GPU_OVERLAP_NV), CL_TRUE);
    EXPECT_EQ(device().info<cl_uint>(CL_DEVICE_VENDOR_ID), 0x10de);
}

TEST(Nvidia, BothPciQueriesAgree) {
    REQUIRE("cl_nv_device_attribute_query");
    REQUIRE("cl_khr_pci_bus_info");
    constexpr cl_device_info busQuery = 0x4008;
    constexpr cl_device_info slotQuery = 0x4009;
    const auto place = device().info<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR);
    EXPECT_EQ(place.pci_bus, device().info<cl_uint>(busQuery));
    EXPECT_EQ(place.pci_device, device().info<cl_uint>(slotQuery) >> 3);
}

TEST(Nvidia, TheDeviceHasAUuid) {
    REQUIRE("cl_khr_device_uuid");
    using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
    EXPECT_NE(device().info<Uuid>(CL_DEVICE_UUID_KHR), Uuid{});
    EXPECT_NE(device().info<Uuid>(CL_DRIVER_UUID_KHR), Uuid{});
}

TEST(Nvidia, CompilerOptionsAreAccepted) {
    REQUIRE("cl_nv_compiler_options");
    const auto out = device().buffer<int>(1);
    device()
        .kernel("kernel void k(global int* out) { *out = 5; }",
                "-cl-nv-verbose -cl-nv-maxrregcount=64 -cl-nv-opt-level=3")
        .run({.global = {1}}, out);
    EXPECT_EQ(out.read()[0], 5);
}

TEST(Nvidia, InlinePtxSeesTheLaunchAsWritten) {
    REQUIRE("cl_nv_compiler_options");
    const auto values = rng().values<cl_uint>(960);
    const auto in = device().buffer(values);
    const auto out = device().buffer<cl_uint>(values.size());
    const Kernel kernel = device().kernel(R"(
        kernel void k(global uint* out, global const uint* in) {
            uint value, thread, neighbour;
            asm("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(in + get_global_id(0)));
            asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
            asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, 0xffffffff;" : "=r"(neighbour) : "r"(value));
            asm("{ .reg .b32 t; shf.l.wrap.b32 t, %1, %1, 7; add.u32 %0, t, %2; }" : "=r"(value) : "r"(neighbour), "r"(thread));
            out[get_global_id(0)] = value;
        })");
    kernel.run({.global = {values.size()}, .local = {96}}, out, in);
    EXPECT_TRUE(same(out.read(),
                     tabulate<cl_uint>(values.size(), [&](size_t i) { return std::rotl(values[i ^ 1], 7) + i % 96; })));
}

TEST(Nvidia, BadInlinePtxFailsAndLeavesTheDeviceWorking) {
    REQUIRE("cl_nv_compiler_options");
    const auto out = device().buffer<int>(1);
    EXPECT_THROW(
        device().kernel(R"(kernel void k(global int* out) { asm volatile("no.such.op;"); })").run({.global = {1}}, out),
        Error);
    device().kernel("kernel void k(global int* out) { *out = 5; }").run({.global = {1}}, out);
    EXPECT_EQ(out.read()[0], 5);
}

TEST(Nvidia, AWarpReducesVolatileLocalMemoryWithoutBarriers) {
    REQUIRE("cl_nv_device_attribute_query");
    constexpr size_t groups = 4096;
    const auto values = rng().values<int>(groups * 64, -1000, 1000);
    const auto in = device().buffer(values);
    const auto out = device().buffer<int>(groups);
    const Kernel kernel = device().kernel(R"(
        kernel void k(global int* out, global const int* in) {
            volatile local int sums[64];
            const uint id = get_local_id(0);
            sums[id] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < 32)
                for (uint distance = 32; distance > 0; distance /= 2)
                    sums[id] += sums[id + distance];
            if (id == 0)
                out[get_group_id(0)] = sums[0];
        })");
    kernel.run({.global = {values.size()}, .local = {64}}, out, in);
    EXPECT_TRUE(same(out.read(), tabulate<int>(groups, [&](size_t group) {
                         return std::reduce(values.begin() + group * 64, values.begin() + (group + 1) * 64);
                     })));
}

} // namespace
} // namespace conformance
