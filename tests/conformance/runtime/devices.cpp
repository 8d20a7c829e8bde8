// Devices, contexts and queues.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

TEST(Devices, SubDevicesRunTheirParentsBuild) {
    const auto units = device().info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
    SKIP_UNLESS(device().info<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2, "the device cannot be partitioned");
    const std::array<cl_device_partition_property, 5> counts{CL_DEVICE_PARTITION_BY_COUNTS, 1, units - 1, 0, 0};
    std::array<cl_device_id, 3> ids{nullptr, nullptr, device().id()};
    ASSERT_SUCCESS(clCreateSubDevices(device().id(), counts.data(), 2, ids.data(), nullptr));
    EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, ids[1], CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
    EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, ids[0], CL_DEVICE_PARENT_DEVICE), device().id());

    const auto context = create<Context>(clCreateContext, nullptr, 3, ids.data(), nullptr, nullptr);
    const char* source = incrementSource;
    const auto program = create<Program>(clCreateProgramWithSource, context, 1, &source, nullptr);
    ASSERT_SUCCESS(clBuildProgram(program, 1, &ids[2], "", nullptr, nullptr));
    std::vector<int> values(1000);
    const auto buffer =
        create<Memory>(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data());
    for (cl_device_id id : {ids[0], ids[1]}) {
        EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
        const auto queue = create<Queue>(clCreateCommandQueue, context, id, 0);
        Kernel(queue, program).run({.global = {values.size()}}, buffer);
        values = Buffer<int>(queue, buffer, values.size()).read();
        ASSERT_SUCCESS(clReleaseDevice(id));
    }
    EXPECT_TRUE(same(values, std::vector(1000, 2)));

    const std::array<cl_device_partition_property, 5> tooMany{CL_DEVICE_PARTITION_BY_COUNTS, 1, units, 0, 0};
    cl_uint count = 0;
    EXPECT_STATUS(clCreateSubDevices(device().id(), tooMany.data(), 0, nullptr, &count),
                  CL_INVALID_DEVICE_PARTITION_COUNT);
}

TEST(Devices, QueriesCheckTheirNameAndTheRoomForTheAnswer) {
    std::array<char, 2> small{};
    EXPECT_STATUS(clGetDeviceInfo(device().id(), CL_DEVICE_VERSION, small.size(), small.data(), nullptr),
                  CL_INVALID_VALUE);
    EXPECT_STATUS(clGetDeviceInfo(device().id(), CL_CONTEXT_DEVICES, 0, nullptr, nullptr), CL_INVALID_VALUE);
    cl_uint count = 0;
    EXPECT_STATUS(clGetDeviceIDs(device().platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
    ASSERT_SUCCESS(clGetDeviceIDs(device().platform(), CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count));
    EXPECT_EQ(count, 1U);
}

TEST(Contexts, CallbackHearsWhyACallFailed) {
    REQUIRE_WEFT();
    std::string heard;
    cl_device_id id = device().id();
    const auto listen = [](const char* text, const void*, size_t, void* to) { *static_cast<std::string*>(to) = text; };
    const auto context = create<Context>(clCreateContext, nullptr, 1, &id, listen, &heard);
    const auto queue = create<Queue>(clCreateCommandQueue, context, id, 0);
    const auto buffer = create<Memory>(clCreateBuffer, context, 0, 16, nullptr);
    EXPECT_STATUS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 8, 9, heard.data(), 0, nullptr, nullptr),
                  CL_INVALID_VALUE);
    EXPECT_EQ(heard, "clEnqueueReadBuffer: CL_INVALID_VALUE: 9 bytes at offset 8 go past the end of a buffer of 16");
}

TEST(Contexts, LiveAsLongAsTheirObjects) {
    std::atomic<bool> destroyed = false;
    Event event;
    {
        const Device own(device().id());
        const auto note = [](cl_context, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
        ASSERT_SUCCESS(clSetContextDestructorCallback(own.context(), note, &destroyed));
        own.kernel(incrementSource).run({.global = {64}}, own.buffer<int>(64));
        event = marker(own.queue());
    }
    ASSERT_SUCCESS(clWaitForEvents(1, event.address()));
    EXPECT_FALSE(destroyed);
    event = {};
    EXPECT_TRUE(eventually([&] { return destroyed.load(); }));
}

TEST(Contexts, HandlesOfTheWrongKindAreRefused) {
    REQUIRE_WEFT();
    void* const queue = device().queue().get();
    EXPECT_STATUS(clRetainContext(static_cast<cl_context>(queue)), CL_INVALID_CONTEXT);
    EXPECT_STATUS(clRetainMemObject(static_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clRetainEvent(static_cast<cl_event>(queue)), CL_INVALID_EVENT);
    EXPECT_STATUS(clReleaseKernel(static_cast<cl_kernel>(queue)), CL_INVALID_KERNEL);
    EXPECT_STATUS(clFinish(reinterpret_cast<cl_command_queue>(device().context().get())), CL_INVALID_COMMAND_QUEUE);
}

TEST(Queues, ReportTheirPropertiesAsGiven) {
    REQUIRE("cl_khr_priority_hints");
    std::vector<cl_queue_properties> properties{CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, CL_QUEUE_PROPERTIES,
                                                CL_QUEUE_PROFILING_ENABLE, 0};
    const auto queue =
        create<Queue>(clCreateCommandQueueWithProperties, device().context(), device().id(), properties.data());
    EXPECT_EQ(info<std::vector<cl_queue_properties>>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY),
              properties);
    properties[1] = 3;
    EXPECT_STATUS(statusOf(clCreateCommandQueueWithProperties, device().context(), device().id(), properties.data()),
                  CL_INVALID_VALUE);
}

TEST(Queues, ChangeTheirOrderAndProfiling) {
    REQUIRE_WEFT();
    const Queue queue = newQueue();
    cl_command_queue_properties before = 1;
    ASSERT_SUCCESS(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
                                             CL_TRUE, &before));
    EXPECT_EQ(before, 0U);
    const Event open = marker(queue);
    const Event gate = userEvent();
    marker(queue, {gate});
    const Event passing = marker(queue, {open});
    ASSERT_SUCCESS(clWaitForEvents(1, passing.address()));
    EXPECT_NE(info<cl_ulong>(clGetEventProfilingInfo, passing, CL_PROFILING_COMMAND_END), 0U);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_SUCCESS(clFinish(queue));
}

} // namespace
} // namespace conformance
