// A program's mistakes get the specified code, and leave everything usable.

#include "harness/test.hpp"

namespace conformance {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* storeSource = "kernel void store(global int* out, int value) { out[get_global_id(0)] = value; }";

cl_int buildStatus(const Program& program, const char* options = "") {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}

cl_int launchStatus(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local = nullptr) {
    return clEnqueueNDRangeKernel(device().queue(), kernel, dimensions, nullptr, global, local, 0, nullptr, nullptr);
}

TEST(BadInput, ACompileErrorNamesItsFileLineAndColumn) {
    const Program program = device().program("kernel void broken(global int* out) {\n    *out = missing;\n}\n");
    EXPECT_STATUS(buildStatus(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(device().buildLog(program), ContainsRegex("[^ \n]+:2:12:.*missing"));
    EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program, device().id(), CL_PROGRAM_BUILD_STATUS),
              CL_BUILD_ERROR);
    EXPECT_STATUS(statusOf(clCreateKernel, program, "broken"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST(BadInput, AFailedBuildCanBeTriedAgain) {
    const Program program = device().program("kernel void store(global int* out) { *out = VALUE; }");
    EXPECT_STATUS(buildStatus(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_STATUS(buildStatus(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    ASSERT_SUCCESS(buildStatus(program, "-D VALUE=5"));
    const auto out = device().buffer<int>(1);
    device().kernel(program, "store").run({.global = {1}}, out);
    EXPECT_EQ(out.read()[0], 5);
}

TEST(BadInput, AnUndefinedFunctionIsNamed) {
    const Program program =
        device().program("int absent(int); kernel void call(global int* out) { *out = absent(1); }");
    EXPECT_STATUS(buildStatus(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(device().buildLog(program), HasSubstr("absent"));
}

TEST(BadInput, AHandleOfAnotherKind) {
    REQUIRE_WEFT();
    const auto buffer = device().buffer<int>(1);
    void* wrong = buffer.get();
    EXPECT_STATUS(clRetainContext(static_cast<cl_context>(wrong)), CL_INVALID_CONTEXT);
    EXPECT_STATUS(clRetainDevice(static_cast<cl_device_id>(wrong)), CL_INVALID_DEVICE);
    EXPECT_STATUS(clFinish(static_cast<cl_command_queue>(wrong)), CL_INVALID_COMMAND_QUEUE);
    EXPECT_STATUS(clReleaseProgram(static_cast<cl_program>(wrong)), CL_INVALID_PROGRAM);
    EXPECT_STATUS(clReleaseKernel(static_cast<cl_kernel>(wrong)), CL_INVALID_KERNEL);
    EXPECT_STATUS(clReleaseEvent(static_cast<cl_event>(wrong)), CL_INVALID_EVENT);
    EXPECT_STATUS(clReleaseSampler(static_cast<cl_sampler>(wrong)), CL_INVALID_SAMPLER);
    wrong = device().context().get();
    EXPECT_STATUS(clReleaseMemObject(static_cast<cl_mem>(wrong)), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(buffer.read()[0], 0);
}

TEST(BadInput, KernelArguments) {
    const Program program = device().build(storeSource);
    EXPECT_STATUS(statusOf(clCreateKernel, program, "other"), CL_INVALID_KERNEL_NAME);
    const Kernel kernel = device().kernel(program, "store");
    const cl_long value = 0;
    const size_t one = 1;
    EXPECT_STATUS(clSetKernelArg(kernel, 2, sizeof(int), &value), CL_INVALID_ARG_INDEX);
    EXPECT_STATUS(clSetKernelArg(kernel, 1, sizeof value, &value), CL_INVALID_ARG_SIZE);
    EXPECT_STATUS(clSetKernelArg(kernel, 1, sizeof(int), nullptr), CL_INVALID_ARG_VALUE);
    EXPECT_STATUS(launchStatus(kernel, 1, &one), CL_INVALID_KERNEL_ARGS);
}

TEST(BadInput, LaunchRanges) {
    const Kernel kernel = device().kernel(storeSource);
    const auto out = device().buffer<int>(10);
    kernel.setArguments(out, 1);
    const size_t global[] = {10, 1, 1, 1};
    const size_t three = 3;
    const size_t tooMany = 2 * device().info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    EXPECT_STATUS(launchStatus(nullptr, 1, global), CL_INVALID_KERNEL);
    EXPECT_STATUS(launchStatus(kernel, 0, global), CL_INVALID_WORK_DIMENSION);
    EXPECT_STATUS(launchStatus(kernel, 4, global), CL_INVALID_WORK_DIMENSION);
    EXPECT_STATUS(launchStatus(kernel, 1, global, &three), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_THAT(launchStatus(kernel, 1, &tooMany, &tooMany),
                testing::AnyOf(CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE));
    EXPECT_TRUE(same(out.read(), std::vector<int>(10, 0)));
}

TEST(BadInput, BuffersAndTransfers) {
    const Context& context = device().context();
    EXPECT_STATUS(statusOf(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr),
                  CL_INVALID_VALUE);

    const auto buffer = device().buffer<int>(4, 7);
    const std::array<int, 4> zeros{};
    const auto write = [&](cl_mem target, size_t offset, size_t size, cl_uint waits = 0) {
        return clEnqueueWriteBuffer(device().queue(), target, CL_TRUE, offset, size, zeros.data(), waits, nullptr,
                                    nullptr);
    };
    EXPECT_STATUS(write(nullptr, 0, 4), CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(write(buffer, 4, 16), CL_INVALID_VALUE);
    EXPECT_STATUS(write(buffer, SIZE_MAX - 3, 8), CL_INVALID_VALUE);
    EXPECT_STATUS(write(buffer, 0, 4, 1), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_STATUS(write(Device(device().id()).buffer<int>(4), 0, 4), CL_INVALID_CONTEXT);
    EXPECT_TRUE(same(buffer.read(), std::vector<int>(4, 7)));
}

TEST(BadInput, Queries) {
    char tooSmall = 0;
    EXPECT_STATUS(clGetDeviceInfo(device().id(), CL_DEVICE_NAME, 1, &tooSmall, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clGetDeviceInfo(device().id(), CL_PLATFORM_NAME, 0, nullptr, nullptr), CL_INVALID_VALUE);
    cl_uint count = 0;
    EXPECT_STATUS(clGetDeviceIDs(device().platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST(BadInput, AnAbsentFeatureNeverSucceeds) {
    REQUIRE_WEFT();
    EXPECT_STATUS(
        statusOf(clCreateProgramWithBuiltInKernels, device().context(), 1, std::array{device().id()}.data(), "none"),
        CL_INVALID_VALUE);
    EXPECT_NE(statusOf(clCreateProgramWithIL, device().context(), "not SPIR-V", 10), CL_SUCCESS);
    EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(device().platform(), "clNoSuchFunction"), nullptr);
}

TEST(BadInput, TheCpuDeviceIsThereWithOrWithoutAGpu) {
    REQUIRE_WEFT();
    const auto count = [](cl_device_type type) {
        cl_uint found = 0;
        const cl_int status = clGetDeviceIDs(device().platform(), type, 0, nullptr, &found);
        EXPECT_STATUS(status, found == 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS);
        return found;
    };
    EXPECT_EQ(count(CL_DEVICE_TYPE_CPU), 1);
    EXPECT_EQ(count(CL_DEVICE_TYPE_ALL), 1 + count(CL_DEVICE_TYPE_GPU));
    EXPECT_EQ(count(CL_DEVICE_TYPE_ACCELERATOR), 0);
}

} // namespace
} // namespace conformance
