// What OpenCL 3.1 adds to the API.

#include "runtime/helpers.hpp"

#include <CL/cl_icd.h>

namespace conformance {
namespace {

constexpr cl_version version31 = CL_MAKE_VERSION(3, 1, 0);

cl_version platformVersion() {
    return info<cl_version>(clGetPlatformInfo, device().platform(), CL_PLATFORM_NUMERIC_VERSION);
}

TEST(Versions, ADeviceReports31ExactlyIfItHasAllThatThisRequires) {
    REQUIRE_WEFT();
    const auto version = device().info<cl_version>(CL_DEVICE_NUMERIC_VERSION);
    EXPECT_LE(version, platformVersion());
    EXPECT_THAT(
        device().info<std::string>(CL_DEVICE_VERSION),
        testing::StartsWith(fmt::format("OpenCL {}.{} ", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version))));

    bool complete = device().info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0 &&
                    device().info<std::string>(CL_DEVICE_IL_VERSION).find("SPIR-V_1.4") != std::string::npos &&
                    std::ranges::count(device().info<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_ALL_VERSIONS),
                                       version31, &cl_name_version::version) == 1;
    for (const std::string name :
         {"device_uuid", "extended_bit_ops", "integer_dot_product", "spirv_queries", "subgroup_extended_types",
          "subgroup_rotate", "subgroup_shuffle", "subgroup_shuffle_relative", "suggested_local_work_size"})
        complete = complete && device().supports("cl_khr_" + name);
    EXPECT_EQ(version == version31, complete);
}

TEST(Versions, ALocalArgumentMayBeEmpty) {
    SKIP_UNLESS(platformVersion() >= version31, "the platform predates OpenCL 3.1");
    const auto out = device().buffer<int>(4);
    const Kernel kernel = device().kernel(R"(kernel void k(global int* out, local int* unused, local int* used) {
        size_t i = get_local_id(0); used[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = used[3 - i]; })");
    kernel.run({{4}, {4}}, out, Local{0}, Local{16});
    EXPECT_TRUE(same(out.read(), {3, 2, 1, 0}));
    const int value = 0;
    EXPECT_STATUS(clSetKernelArg(kernel, 1, 0, &value), CL_INVALID_ARG_VALUE);
}

// As a loader for OpenCL 3.1 calls it: through the entry that follows those of 3.0.
TEST(Versions, TheSuggestedLocalSizeIsInTheDispatchTable) {
    SKIP_UNLESS(platformVersion() >= version31, "the platform predates OpenCL 3.1");
    struct Table {
        cl_icd_dispatch earlier;
        clGetKernelSuggestedLocalWorkSizeKHR_fn suggest;
    };
    const auto suggest = (*reinterpret_cast<const Table* const*>(device().queue().get()))->suggest;
    const auto out = device().buffer<cl_ulong>(1);
    const Kernel kernel = device().kernel("kernel void k(global ulong* out) { *out = get_local_size(0); }");
    const size_t global = 960;
    size_t local = 0;
    EXPECT_STATUS(suggest(device().queue(), kernel, 1, nullptr, &global, &local), CL_INVALID_KERNEL_ARGS);
    kernel.run({{global}}, out);
    ASSERT_SUCCESS(suggest(device().queue(), kernel, 1, nullptr, &global, &local));
    EXPECT_EQ(local, out.read()[0]);
    EXPECT_STATUS(suggest(device().queue(), kernel, 1, nullptr, &global, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(suggest(device().queue(), kernel, 1, nullptr, nullptr, &local), CL_INVALID_GLOBAL_WORK_SIZE);
}

} // namespace
} // namespace conformance
