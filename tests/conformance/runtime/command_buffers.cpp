#include "host/command_buffer.hpp"
#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using khr::MutableDispatchConfig;

/// The order of its launches shows in the result.
constexpr const char* mixSource = R"(
    kernel void mix_in(global uint* a, uint value) { a[get_global_id(0)] = a[get_global_id(0)] * 3 + value; })";
constexpr size_t count = 64;

class CommandBuffers : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE("cl_khr_command_buffer_mutable_dispatch");
        for (const auto& extension : device().info<std::vector<cl_name_version>>(CL_DEVICE_EXTENSIONS_WITH_VERSION))
            SKIP_UNLESS(extension.name != std::string("cl_khr_command_buffer") ||
                            extension.version >= CL_MAKE_VERSION(0, 9, 8),
                        "the device has an earlier revision");
    }

    static CommandBuffer mutableBuffer() {
        return CommandBuffer(device(), {CL_COMMAND_BUFFER_FLAGS_KHR,
                                        CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR});
    }

    static cl_int update(cl_command_buffer_khr buffer, const std::vector<MutableDispatchConfig>& configs) {
        const std::vector<cl_uint> types(configs.size(), CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR);
        auto pointers = tabulate<const void*>(configs.size(), [&](size_t i) { return &configs[i]; });
        return EXTENSION(khr::clUpdateMutableCommandsKHR)(buffer, configs.size(), types.data(), pointers.data());
    }

    static cl_uint stateOf(cl_command_buffer_khr buffer) {
        return info<cl_uint>(EXTENSION(clGetCommandBufferInfoKHR), buffer, CL_COMMAND_BUFFER_STATE_KHR);
    }

    template <typename Action>
    static cl_int failureOf(Action action) {
        try {
            action();
            return CL_SUCCESS;
        } catch (const Error& error) {
            return error.status();
        }
    }
};

// Enough replays to go both step by step and from a tape, and for the kernel's code to change meanwhile.
TEST_F(CommandBuffers, HaveTheFinalRevision) {
    REQUIRE_WEFT();
    for (const auto& extension : device().info<std::vector<cl_name_version>>(CL_DEVICE_EXTENSIONS_WITH_VERSION))
        if (extension.name == std::string("cl_khr_command_buffer"))
            EXPECT_EQ(extension.version, CL_MAKE_VERSION(1U, 0U, 0U));
}

TEST_F(CommandBuffers, EveryReplayKeepsTheOrderAndTheArguments) {
    const auto values = device().buffer<cl_uint>(count);
    const CommandBuffer buffer(device());
    const auto addends = rng().values<cl_uint>(50);
    const Kernel kernel = device().kernel(mixSource);
    for (const cl_uint addend : addends) {
        kernel.setArguments(values, addend);
        buffer.launch(kernel, {{count}});
    }
    buffer.finalize();
    cl_uint expected = 0;
    for (int replay = 0; replay < 3000; ++replay) {
        buffer.enqueue();
        for (const cl_uint addend : addends)
            expected = expected * 3 + addend;
    }
    EXPECT_TRUE(same(values.read(), std::vector(count, expected)));
}

TEST_F(CommandBuffers, TransfersSeeWhatWasWrittenBetweenReplays) {
    REQUIRE("__opencl_c_images");
    const auto in = device().buffer<cl_uint>(count);
    const auto out = device().buffer<cl_uint>(count);
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {8, 8, 1};
    const CommandBuffer buffer(device());
    cl_uint pattern = 7;
    {
        // The buffer keeps what it transfers alive, and has a copy of the pattern.
        const Memory image = device().image2D({CL_RGBA, CL_UNSIGNED_INT8}, 8, 8);
        cl_sync_point_khr point = 0;
        ASSERT_SUCCESS(EXTENSION(khr::clCommandCopyBufferToImageKHR)(buffer, nullptr, nullptr, in, image, 0, origin,
                                                                     region, 0, nullptr, &point, nullptr));
        ASSERT_SUCCESS(EXTENSION(khr::clCommandCopyImageToBufferKHR)(buffer, nullptr, nullptr, image, out, origin,
                                                                     region, 0, 1, &point, nullptr, nullptr));
    }
    ASSERT_SUCCESS(
        EXTENSION(khr::clCommandBarrierWithWaitListKHR)(buffer, nullptr, nullptr, 0, nullptr, nullptr, nullptr));
    ASSERT_SUCCESS(EXTENSION(khr::clCommandFillBufferKHR)(buffer, nullptr, nullptr, out, &pattern, 4, 0, 4, 0, nullptr,
                                                          nullptr, nullptr));
    ASSERT_SUCCESS(EXTENSION(khr::clCommandCopyBufferKHR)(buffer, nullptr, nullptr, in, out, 0, 4, 4, 0, nullptr,
                                                          nullptr, nullptr));
    pattern = 0;
    buffer.finalize();
    for (int replay = 0; replay < 4; ++replay) {
        auto expected = rng().values<cl_uint>(count);
        in.write(expected);
        buffer.enqueue();
        expected[1] = std::exchange(expected[0], 7);
        EXPECT_TRUE(same(out.read(), expected));
    }
}

TEST_F(CommandBuffers, APendingReplayIgnoresUpdatesAndOutlivesItsBuffer) {
    const auto values = device().buffer<cl_uint>(count);
    const Event gate = userEvent();
    const Queue other = newQueue(CL_QUEUE_PROFILING_ENABLE);
    Event last;
    {
        const CommandBuffer buffer = mutableBuffer();
        const Kernel kernel = device().kernel(mixSource);
        kernel.setArguments(values, 1U);
        cl_mutable_command_khr command = nullptr;
        buffer.launch(kernel, {{count}}, {}, &command);
        buffer.finalize();
        buffer.enqueue(other, gate);
        const cl_uint two = 2;
        const cl_mutable_dispatch_arg_khr argument{1, sizeof two, &two};
        const size_t half = count / 2;
        ASSERT_SUCCESS(update(buffer, {{.command = command, .argumentCount = 1, .arguments = &argument},
                                       {.command = command, .offset = &half, .global = &half}}));
        EXPECT_EQ(
            info<size_t>(EXTENSION(clGetMutableCommandInfoKHR), command, CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR),
            half);
        buffer.enqueue(other, nullptr, last.out());
    }
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_SUCCESS(clWaitForEvents(1, last.address()));
    EXPECT_EQ(info<cl_command_type>(clGetEventInfo, last, CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
    EXPECT_TRUE(same(values.read(), tabulate<cl_uint>(count, [](size_t i) { return i < count / 2 ? 1 : 5; })));
}

// Tuned code assumes the arguments that it has seen, and that they do not overlap.
TEST_F(CommandBuffers, AnUpdateNeverRunsCodeThatAssumedTheOldArguments) {
    const auto a = device().buffer<int>(count);
    const auto b = device().buffer<int>(count);
    const Kernel kernel = device().kernel(R"(kernel void k(global int* a, global int* b, int value) {
        size_t i = get_global_id(0); a[i] = value; b[i] = 100; a[i] += 1; })");
    kernel.setArguments(a, b, 1);
    const CommandBuffer buffer = mutableBuffer();
    cl_mutable_command_khr command = nullptr;
    for (int i = 0; i < 100; ++i)
        buffer.launch(kernel, {{count}}, {}, &command);
    buffer.finalize();
    for (int replay = 0; replay < 3000; ++replay)
        buffer.enqueue();
    EXPECT_TRUE(same(a.read(), std::vector(count, 2)));
    const cl_mutable_dispatch_arg_khr alias{1, sizeof(cl_mem), a.address()};
    ASSERT_SUCCESS(update(buffer, {{.command = command, .argumentCount = 1, .arguments = &alias}}));
    for (int replay = 0; replay < 3; ++replay) {
        buffer.enqueue();
        EXPECT_TRUE(same(a.read(), std::vector(count, 101)));
    }
}

TEST_F(CommandBuffers, ArgumentsMayComeLater) {
    const auto values = device().buffer<int>(count);
    const Kernel kernel = device().kernel(incrementSource);
    const CommandBuffer buffer = mutableBuffer();
    EXPECT_STATUS(failureOf([&] { buffer.launch(kernel, {{count}}); }), CL_INVALID_KERNEL_ARGS);
    cl_mutable_command_khr command = nullptr;
    buffer.launch(kernel, {{count}}, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR},
                  &command);
    buffer.finalize();
    EXPECT_EQ(stateOf(buffer), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    EXPECT_STATUS(failureOf([&] { buffer.enqueue(); }), CL_INVALID_OPERATION);
    const cl_mutable_dispatch_arg_khr argument{0, sizeof(cl_mem), values.address()};
    ASSERT_SUCCESS(update(buffer, {{.command = command, .argumentCount = 1, .arguments = &argument}}));
    EXPECT_EQ(stateOf(buffer), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    buffer.enqueue();
    EXPECT_TRUE(same(values.read(), std::vector(count, 1)));
}

TEST_F(CommandBuffers, AnIncompleteLaunchKeepsTheArgumentsThatItHas) {
    const Kernel kernel = device().kernel("kernel void copy(global int* from, global int* to) { *to = *from; }");
    const CommandBuffer buffer = mutableBuffer();
    cl_mutable_command_khr command = nullptr;
    {
        const auto source = device().buffer<int>(1, 42);
        kernel.setArgument(0, source);
        buffer.launch(kernel, {{1}}, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR},
                      &command);
    }
    buffer.finalize();
    const auto target = device().buffer<int>(1);
    const cl_mutable_dispatch_arg_khr argument{1, sizeof(cl_mem), target.address()};
    ASSERT_SUCCESS(update(buffer, {{.command = command, .argumentCount = 1, .arguments = &argument}}));
    buffer.enqueue();
    EXPECT_EQ(target.read()[0], 42);
}

TEST_F(CommandBuffers, ABadUpdateChangesNothing) {
    const auto values = device().buffer<cl_uint>(count);
    const Kernel kernel = device().kernel(mixSource);
    kernel.setArguments(values, 1U);
    const CommandBuffer buffer = mutableBuffer();
    const CommandBuffer fixed(device());
    cl_mutable_command_khr command = nullptr;
    cl_mutable_command_khr foreign = nullptr;
    constexpr cl_properties fields = CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR;
    buffer.launch(kernel, {{count}, {8}}, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, fields}, &command);
    fixed.launch(kernel, {{count}}, {}, &foreign);

    const cl_uint nine = 9;
    const size_t seven = 7;
    const cl_mutable_dispatch_arg_khr good{1, sizeof nine, &nine};
    const cl_mutable_dispatch_arg_khr tooShort{1, 1, &nine};
    const MutableDispatchConfig valid{.command = command, .argumentCount = 1, .arguments = &good};
    EXPECT_STATUS(update(buffer, {valid}), CL_INVALID_OPERATION);
    buffer.finalize();
    fixed.finalize();
    EXPECT_STATUS(update(fixed, {{.command = foreign}}), CL_INVALID_OPERATION);
    EXPECT_STATUS(update(buffer, {valid, {}}), CL_INVALID_MUTABLE_COMMAND_KHR);
    EXPECT_STATUS(update(buffer, {valid, {.command = foreign}}), CL_INVALID_MUTABLE_COMMAND_KHR);
    EXPECT_STATUS(update(buffer, {valid, {.command = command, .global = &seven}}), CL_INVALID_OPERATION);
    EXPECT_STATUS(update(buffer, {valid, {.command = command, .dimensions = 2}}), CL_INVALID_OPERATION);
    EXPECT_STATUS(update(buffer, {valid, {.command = command, .local = &seven}}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_STATUS(update(buffer, {valid, {.command = command, .argumentCount = 1}}), CL_INVALID_VALUE);
    EXPECT_STATUS(update(buffer, {valid, {.command = command, .argumentCount = 1, .arguments = &tooShort}}),
                  CL_INVALID_ARG_SIZE);
    buffer.enqueue();
    EXPECT_TRUE(same(values.read(), std::vector(count, 1U)));
}

TEST_F(CommandBuffers, RecordingChecksAsEnqueueingDoes) {
    const Memory memory = newBuffer(64);
    const CommandBuffer buffer(device());
    const auto copy = [&](cl_command_queue queue, size_t to, cl_uint waitCount, const cl_sync_point_khr* waitList,
                          cl_mutable_command_khr* handle = nullptr) {
        return EXTENSION(khr::clCommandCopyBufferKHR)(buffer, queue, nullptr, memory, memory, 0, to, 16, waitCount,
                                                      waitList, nullptr, handle);
    };
    const cl_sync_point_khr unknown = 99;
    cl_mutable_command_khr handle = nullptr;
    EXPECT_STATUS(copy(nullptr, 8, 0, nullptr), CL_MEM_COPY_OVERLAP);
    EXPECT_STATUS(copy(nullptr, 56, 0, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(copy(device().queue(), 16, 0, nullptr), CL_INVALID_COMMAND_QUEUE);
    EXPECT_STATUS(copy(nullptr, 16, 1, &unknown), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    EXPECT_STATUS(copy(nullptr, 16, 1, nullptr), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    EXPECT_STATUS(copy(nullptr, 16, 0, nullptr, &handle), CL_INVALID_VALUE);
    EXPECT_STATUS(failureOf([&] { buffer.launch(nullptr, {{1}}); }), CL_INVALID_KERNEL);
    EXPECT_STATUS(failureOf([&] { buffer.enqueue(); }), CL_INVALID_OPERATION);
    EXPECT_STATUS(failureOf([] { CommandBuffer(device(), {CL_COMMAND_BUFFER_FLAGS_KHR, 1 << 20}); }), CL_INVALID_VALUE);

    buffer.finalize();
    EXPECT_STATUS(copy(nullptr, 16, 0, nullptr), CL_INVALID_OPERATION);
    EXPECT_STATUS(failureOf([&] { buffer.finalize(); }), CL_INVALID_OPERATION);
    EXPECT_STATUS(failureOf([&] { buffer.enqueue(Device(device().id()).queue()); }), CL_INVALID_CONTEXT);
    EXPECT_STATUS(EXTENSION(clFinalizeCommandBufferKHR)(nullptr), CL_INVALID_COMMAND_BUFFER_KHR);
    // An empty one is valid.
    buffer.enqueue();
    device().finish();
}

TEST_F(CommandBuffers, EachReplayPrints) {
    const CommandBuffer buffer(device());
    buffer.launch(device().kernel(R"(kernel void k() { printf("once\n"); })"), {{1}});
    buffer.finalize();
    testing::internal::CaptureStdout();
    for (int replay = 0; replay < 3; ++replay)
        buffer.enqueue();
    device().finish();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "once\nonce\nonce\n");
}

TEST_F(CommandBuffers, AFaultInALaterReplayFailsItsEvent) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    const auto address = device().buffer<cl_ulong>(1);
    const Kernel kernel = device().kernel("kernel void k(global ulong* a) { if (*a) *(global int*)*a = 1; }");
    kernel.setArguments(address);
    const CommandBuffer buffer(device());
    buffer.launch(kernel, {{1}});
    buffer.finalize();
    for (int replay = 0; replay < 3; ++replay)
        buffer.enqueue();
    address.write({8});
    testing::internal::CaptureStderr();
    Event done;
    buffer.enqueue(nullptr, nullptr, done.out());
    EXPECT_STATUS(clFinish(device().queue()), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("the kernel k"));
    EXPECT_LT(executionStatus(done), 0);
}

} // namespace
} // namespace conformance
