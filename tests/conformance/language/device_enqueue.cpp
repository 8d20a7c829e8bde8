#include "language/device_queues.hpp"
#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using testing::Each;
using testing::ElementsAre;

class DeviceEnqueue : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE("__opencl_c_device_enqueue");
        queue_ = newDeviceQueue(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE);
    }

    /// ENQUEUE leaves out the queue and the flags.
    static std::string withMacro(const std::string& source) {
        return "#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, "
               "__VA_ARGS__)\n" +
               source;
    }

    static Kernel kernel(const std::string& source, const std::string& options = {}) {
        return device().kernel(device().build(withMacro(source), "-cl-std=CL3.0 " + options), "k");
    }

    /// What one work-item with this body, and its descendants, leave in `out`.
    static std::vector<cl_int> resultsOf(const std::string& body, size_t count, const std::string& options = {}) {
        const auto out = device().buffer<cl_int>(count);
        kernel("kernel void k(global int* out) {" + body + "}", options).run({.global = {1}}, out);
        return out.read();
    }

    [[nodiscard]] const Queue& defaultQueue() const { return queue_; }

private:
    Queue queue_;
};

TEST_F(DeviceEnqueue, EachWorkItemsBlockKeepsWhatItCaptured) {
    constexpr size_t parents = 101;
    const auto out = device().buffer<cl_int>(parents * parents);
    kernel(R"(kernel void k(global int* out) {
        int row = get_global_id(0);
        float16 wide = (float16)row;
        global int* own = out + row * get_global_size(0);
        ENQUEUE(ndrange_1D(row + 1), ^{ own[get_global_id(0)] += wide.sf + get_global_size(0); });
        own[0] = 1000;
    })")
        .run({.global = {parents}, .local = {16}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<cl_int>(out.size(), [](size_t i) {
                         return (i % parents == 0 ? 1000 : 0) +
                                (i % parents <= i / parents ? 2 * (i / parents) + 1 : 0);
                     })));
}

TEST_F(DeviceEnqueue, RangesLocalMemoryAndBarriers) {
    const auto found = resultsOf(R"(
        size_t offset[2] = {100, 200}, size[2] = {10, 3}, group[2] = {4, 1};
        ENQUEUE(ndrange_2D(offset, size, group), ^(local void* a, local void* b) {
            local int *xs = a, *ys = b;
            int i = get_local_id(0), mirrored = get_local_size(0) - 1 - i;
            xs[i] = get_global_id(0);
            ys[i] = get_global_id(1);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_linear_id()] = xs[mirrored] * 1000 + ys[mirrored] + work_group_reduce_max(0);
        }, 16, 16);)",
                                 30);
    const std::array mirrored{3, 2, 1, 0, 7, 6, 5, 4, 9, 8};
    EXPECT_TRUE(
        same(found, tabulate<cl_int>(30, [&](int i) { return (100 + mirrored.at(i % 10)) * 1000 + 200 + i / 10; })));
}

TEST_F(DeviceEnqueue, AnEventEndsOnlyWithAllDescendants) {
    const auto out = device().buffer<cl_int>(2);
    kernel(R"(
        void branch(global int* count, int depth) {
            atomic_inc(count);
            if (depth > 0) ENQUEUE(ndrange_1D(3), ^{ branch(count, depth - 1); });
        }
        kernel void k(global int* out) {
            clk_event_t tree;
            ENQUEUE(ndrange_1D(1), 0, NULL, &tree, ^{ branch(out, 8); });
            ENQUEUE(ndrange_1D(1), 1, &tree, NULL, ^{ out[1] = out[0]; });
            release_event(tree);
        })")
        .run({.global = {1}}, out);
    EXPECT_THAT(out.read(), Each(9841));
}

TEST_F(DeviceEnqueue, ALongChainReusesItsEvents) {
    REQUIRE_WEFT();
    const auto out = device().buffer<cl_int>(1);
    const cl_int links = device().info<cl_int>(CL_DEVICE_MAX_ON_DEVICE_EVENTS) / 8 + 10;
    kernel(R"(
        void link(global int* count, int left) {
            clk_event_t gates[8];
            for (int i = 0; i < 8; ++i) gates[i] = create_user_event();
            if (left > 0 && ENQUEUE(ndrange_1D(1), 8, gates, NULL, ^{ link(count, left - 1); }) == CLK_SUCCESS) ++*count;
            for (int i = 0; i < 8; ++i) set_user_event_status(gates[i], CL_COMPLETE), release_event(gates[i]);
        }
        kernel void k(global int* out, int links) { link(out, links); })")
        .run({.global = {1}}, out, links);
    EXPECT_THAT(out.read(), ElementsAre(links));
}

TEST_F(DeviceEnqueue, UserEventsMarkersAndProfiling) {
    EXPECT_THAT(resultsOf(R"(
        clk_event_t gate = create_user_event(), held, marker, opener;
        global ulong* times = (global ulong*)(out + 4);
        out[1] = is_valid_event(gate) + 2 * is_valid_event(CLK_NULL_EVENT) + 4 * (get_default_queue() == CLK_NULL_QUEUE);
        ENQUEUE(ndrange_1D(1), 1, &gate, &held, ^{ out[0] = out[0] * 10 + 2; });
        capture_event_profiling_info(held, CLK_PROFILING_COMMAND_EXEC_TIME, times);
        enqueue_marker(get_default_queue(), 1, &held, &marker);
        ENQUEUE(ndrange_1D(1), 1, &marker, NULL, ^{
            out[0] = out[0] * 10 + 3;
            out[2] = times[0] > 0 && times[1] >= times[0];
            times[0] = times[1] = 0;
        });
        ENQUEUE(ndrange_1D(1), 0, NULL, &opener, ^{ out[0] = 1; });
        ENQUEUE(ndrange_1D(1), 1, &opener, NULL, ^{ set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
        release_event(held), release_event(marker), release_event(opener);)",
                          8),
                ElementsAre(123, 1, 1, 0, 0, 0, 0, 0));
}

TEST_F(DeviceEnqueue, ChildrenShareVariablesImagesPipesAndPrintf) {
    const auto out = device().buffer<cl_int>(1);
    const cl_int texel = 40;
    const Kernel parent = kernel(R"(
        global int shared;
        kernel void k(global int* out, read_only image2d_t image, write_only pipe int to) {
            shared = 2;
            ENQUEUE(ndrange_1D(1), ^{
                *out = read_imagei(image, (int2)0).x + shared;
                printf("%d %d\n", *out, write_pipe(to, out));
            });
        })");
    testing::internal::CaptureStdout();
    parent.run({.global = {1}}, out, device().image2D({CL_R, CL_SIGNED_INT32}, 1, 1, &texel), newPipe(4, 1));
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "42 0\n");
}

TEST_F(DeviceEnqueue, BlocksSurviveLinkingAndBinariesAndStayHidden) {
    const std::string helper =
        "static void add(global int* out) { ENQUEUE(ndrange_1D(1), ^{ atomic_add(out, AMOUNT); }); }";
    const Program first = device().program(withMacro(helper + "void other(global int* out) { add(out); }"));
    const Program second = device().program(
        withMacro(helper + "void other(global int*); kernel void k(global int* out) { add(out); other(out); }"));
    ASSERT_SUCCESS(
        clCompileProgram(first, 0, nullptr, "-cl-std=CL2.0 -DAMOUNT=1", 0, nullptr, nullptr, nullptr, nullptr));
    ASSERT_SUCCESS(
        clCompileProgram(second, 0, nullptr, "-cl-std=CL3.0 -DAMOUNT=20", 0, nullptr, nullptr, nullptr, nullptr));
    const std::array<cl_program, 2> parts{first, second};
    const auto linked =
        create<Program>(clLinkProgram, device().context(), 0, nullptr, "", 2, parts.data(), nullptr, nullptr);

    const auto bytes = info<size_t>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
    std::vector<unsigned char> binary(bytes);
    const unsigned char* start = binary.data();
    ASSERT_SUCCESS(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));
    auto* const id = device().id();
    const auto loaded = create<Program>(clCreateProgramWithBinary, device().context(), 1, &id, &bytes, &start, nullptr);
    ASSERT_SUCCESS(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
    EXPECT_EQ(info<std::string>(clGetProgramInfo, loaded, CL_PROGRAM_KERNEL_NAMES), "k");
    const auto out = device().buffer<cl_int>(1);
    device().kernel(loaded, "k").run({.global = {1}}, out);
    EXPECT_THAT(out.read(), ElementsAre(21));
}

TEST_F(DeviceEnqueue, KernelQueriesMatchTheChild) {
    EXPECT_THAT(resultsOf(R"(
        void (^child)(void) = ^{ if (get_global_id(0) == 0) out[0] -= get_num_sub_groups(), out[1] -= get_max_sub_group_size(); };
        out[0] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(100, 100), child);
        out[1] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(100, 100), child);
        ENQUEUE(ndrange_1D(100, 100), child);
        void (^empty)(void) = ^{};
        size_t most = get_kernel_work_group_size(empty);
        out[2] = ENQUEUE(ndrange_1D(most, most), empty) + most % get_kernel_preferred_work_group_size_multiple(empty);)",
                          3),
                Each(0));
}

TEST_F(DeviceEnqueue, BadEnqueuesFailAndSayWhyUnderDebug) {
    REQUIRE_WEFT();
    const std::string body = R"(
        void (^child)(void) = ^{ out[0] = 1; };
        clk_event_t null = CLK_NULL_EVENT, gone = create_user_event(), marker;
        queue_t nowhere = CLK_NULL_QUEUE;
        release_event(gone), release_event(null);
        out[1] = enqueue_kernel(nowhere, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), child);
        out[2] = ENQUEUE(ndrange_1D(10, 4), child);
        out[3] = ENQUEUE(ndrange_1D(1 << 20, 1 << 20), child);
        out[4] = ENQUEUE(ndrange_1D(1), 1, NULL, NULL, child);
        out[5] = ENQUEUE(ndrange_1D(1), 1, &null, NULL, child);
        out[6] = enqueue_marker(get_default_queue(), 1, &gone, &marker);
        out[7] = ENQUEUE(ndrange_1D(1), ^(local void* a) { out[0] = 1; }, 0);
        out[8] = ENQUEUE(ndrange_1D(1), ^(local void* a) { out[0] = 1; }, 1 << 30);)";
    EXPECT_THAT(resultsOf(body, 9, "-cl-uniform-work-group-size -g"),
                ElementsAre(0, -102, -160, -160, -57, -57, -57, -51, -5));
    EXPECT_THAT(resultsOf(body, 9, "-cl-uniform-work-group-size"),
                ElementsAre(0, -101, -101, -101, -101, -101, -101, -101, -101));
}

TEST_F(DeviceEnqueue, AFullQueueLosesNothingThatItAccepted) {
    REQUIRE_WEFT();
    const auto found = resultsOf(R"(
        struct { int words[4096]; } large;
        large.words[9] = 1;
        while ((out[0] = ENQUEUE(ndrange_1D(1), ^{ atomic_add(out + 2, large.words[9]); })) == CLK_SUCCESS) ++out[1];
        while (is_valid_event(create_user_event())) ++out[3];)",
                                 4, "-g");
    EXPECT_GT(found[1], 1000);
    EXPECT_THAT(found, ElementsAre(-161, found[1], found[1], device().info<cl_int>(CL_DEVICE_MAX_ON_DEVICE_EVENTS)));
}

TEST_F(DeviceEnqueue, ErrorsAndEndlessWaitsFailTheHostsCommand) {
    REQUIRE_WEFT();
    const Kernel parent = kernel(R"(kernel void k(global int* out, int status) {
        clk_event_t gate = create_user_event(), first;
        ENQUEUE(ndrange_1D(1), 1, &gate, &first, ^{ out[0] = 1; });
        ENQUEUE(ndrange_1D(1), 1, &first, NULL, ^{ out[0] = 2; });
        ENQUEUE(ndrange_1D(1), ^{ ++out[1]; if (status < 0) set_user_event_status(gate, status); });
    })");
    const auto out = device().buffer<cl_int>(2);
    for (const auto& [status, expected] : {std::pair(-7, -7), {1, CL_OUT_OF_RESOURCES}}) {
        parent.setArguments(out, status);
        const Event event = launch(newQueue(), parent, 1);
        EXPECT_STATUS(clWaitForEvents(1, event.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        EXPECT_EQ(executionStatus(event), expected);
    }
    EXPECT_THAT(out.read(), ElementsAre(0, 2));
}

TEST_F(DeviceEnqueue, TheDefaultQueueIsSharedAndCanBeReplaced) {
    const auto present = [] {
        return info<cl_command_queue>(clGetCommandQueueInfo, device().queue(), CL_QUEUE_DEVICE_DEFAULT);
    };
    EXPECT_EQ(present(), defaultQueue().get());
    EXPECT_EQ(newDeviceQueue().get(), defaultQueue().get());
    EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, defaultQueue(), CL_QUEUE_SIZE),
              device().info<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE));

    const Kernel compare =
        kernel("kernel void k(global int* out, queue_t queue) { *out = queue == get_default_queue(); }");
    const auto out = device().buffer<cl_int>(1);
    const Queue other = newDeviceQueue(0);
    compare.run({.global = {1}}, out, other);
    EXPECT_THAT(out.read(), ElementsAre(0));
    ASSERT_SUCCESS(clSetDefaultDeviceCommandQueue(device().context(), device().id(), other));
    EXPECT_EQ(present(), other.get());
    compare.run({.global = {1}}, out, other);
    EXPECT_THAT(out.read(), ElementsAre(1));
}

TEST_F(DeviceEnqueue, BadQueues) {
    REQUIRE_WEFT();
    const auto status = [](std::array<cl_queue_properties, 5> list) {
        return statusOf(clCreateCommandQueueWithProperties, device().context(), device().id(), list.data());
    };
    const auto largest = device().info<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    EXPECT_STATUS(status({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE}), CL_INVALID_VALUE);
    EXPECT_STATUS(status({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT}), CL_INVALID_VALUE);
    EXPECT_STATUS(status({CL_QUEUE_PROPERTIES, onDevice, CL_QUEUE_SIZE, largest + 1UL}), CL_INVALID_VALUE);
    EXPECT_STATUS(status({CL_QUEUE_PROPERTIES, onDevice, CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR}),
                  CL_INVALID_QUEUE_PROPERTIES);
    EXPECT_STATUS(clFinish(defaultQueue()), CL_INVALID_COMMAND_QUEUE);
    EXPECT_STATUS(clEnqueueBarrier(defaultQueue()), CL_INVALID_COMMAND_QUEUE);
    EXPECT_STATUS(clSetDefaultDeviceCommandQueue(device().context(), device().id(), device().queue()),
                  CL_INVALID_COMMAND_QUEUE);
    const Kernel takesQueue = kernel("kernel void k(queue_t queue) {}");
    const void* hostQueue = static_cast<const void*>(device().queue().address());
    EXPECT_STATUS(clSetKernelArg(takesQueue, 0, sizeof(cl_command_queue), hostQueue), CL_INVALID_DEVICE_QUEUE);
    EXPECT_STATUS(clSetKernelArg(takesQueue, 0, 4, hostQueue), CL_INVALID_ARG_SIZE);
}

} // namespace
} // namespace conformance
