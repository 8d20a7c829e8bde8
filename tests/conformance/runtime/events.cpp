// The order of commands, and what happens when they fail.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

constexpr cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

TEST(Events, UserEventHoldsBackTheWholeInOrderQueue) {
    const auto counter = device().buffer<int>(1);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.setArguments(counter);
    const Event gate = userEvent();
    const Event first = launch(device().queue(), kernel, 1, {gate});
    const Event second = launch(device().queue(), kernel, 1);
    ASSERT_SUCCESS(clFlush(device().queue()));
    EXPECT_GE(executionStatus(first), CL_SUBMITTED);
    EXPECT_GE(executionStatus(second), CL_SUBMITTED);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(counter.read()[0], 2);
}

TEST(Events, FlushedCommandRunsWithNobodyWaiting) {
    const auto source = device().buffer<int>(1, 42);
    std::atomic<int> target = 0;
    ASSERT_SUCCESS(
        clEnqueueReadBuffer(device().queue(), source, CL_FALSE, 0, sizeof(int), &target, 0, nullptr, nullptr));
    ASSERT_SUCCESS(clFlush(device().queue()));
    EXPECT_TRUE(eventually([&] { return target == 42; }));
    device().finish();
}

TEST(Events, WaitingForOneCommandIgnoresABlockedLaterOne) {
    const Event gate = userEvent();
    const Event early = marker(device().queue());
    const Event late = marker(device().queue(), {gate});
    ASSERT_SUCCESS(clWaitForEvents(1, early.address()));
    EXPECT_GT(executionStatus(late), CL_COMPLETE);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    device().finish();
}

TEST(Events, FailureReachesDependantsAndSkipsTheirWork) {
    REQUIRE_WEFT();
    const auto counter = device().buffer<int>(1);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.setArguments(counter);
    const Queue queue = newQueue();
    const Queue other = newQueue();
    const Event gate = userEvent();
    const Event first = launch(queue, kernel, 1, {gate});
    const Event second = launch(queue, kernel, 1, {first});
    const Event third = launch(other, kernel, 1, {second});
    ASSERT_SUCCESS(clSetUserEventStatus(gate, -100));
    EXPECT_STATUS(clWaitForEvents(1, third.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_LT(executionStatus(first), 0);
    EXPECT_LT(executionStatus(second), 0);
    EXPECT_EQ(counter.read()[0], 0);
}

TEST(Events, DependencyThatHasFailedAlreadyLeavesTheQueueUsable) {
    REQUIRE_WEFT();
    const auto buffer = device().buffer<int>(1, 5);
    const Event failed = userEvent();
    ASSERT_SUCCESS(clSetUserEventStatus(failed, -1));
    int value = 0;
    EXPECT_STATUS(
        clEnqueueReadBuffer(device().queue(), buffer, CL_TRUE, 0, sizeof value, &value, 1, failed.address(), nullptr),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(value, 0);
    EXPECT_EQ(buffer.read()[0], 5);
}

TEST(Events, TwoDependenciesFailingAtOnceFailTheCommandOnce) {
    REQUIRE_WEFT();
    for (int round = 0; round < 200; ++round) {
        const Queue queue = newQueue(round % 2 == 0 ? 0 : outOfOrder);
        const std::vector gates{userEvent(), userEvent()};
        const Event event = marker(queue, gates);
        std::atomic<int> failures = 0;
        const auto count = [](cl_event, cl_int status, void* total) {
            *static_cast<std::atomic<int>*>(total) += status < 0 ? 1 : 100;
        };
        ASSERT_SUCCESS(clSetEventCallback(event, CL_COMPLETE, count, &failures));
        std::thread other([&] { clSetUserEventStatus(gates[0], -1); });
        clSetUserEventStatus(gates[1], -2);
        other.join();
        ASSERT_SUCCESS(clFinish(queue));
        ASSERT_TRUE(eventually([&] { return failures != 0; }));
        ASSERT_EQ(failures, 1);
    }
}

TEST(Events, CallbacksMayCompleteAndReleaseEvents) {
    // Each marker's callback opens the next one's gate, and drops the only references to both.
    constexpr int links = 500;
    const Event start = userEvent();
    Event gate = start;
    for (int link = 0; link < links; ++link) {
        cl_event event = nullptr;
        ASSERT_SUCCESS(clEnqueueMarkerWithWaitList(device().queue(), 1, gate.address(), &event));
        gate = userEvent();
        clRetainEvent(gate);
        const auto openNext = [](cl_event own, cl_int, void* next) {
            clSetUserEventStatus(static_cast<cl_event>(next), CL_COMPLETE);
            clReleaseEvent(static_cast<cl_event>(next));
            clReleaseEvent(own);
        };
        ASSERT_SUCCESS(clSetEventCallback(event, CL_COMPLETE, openNext, gate.get()));
    }
    ASSERT_SUCCESS(clFlush(device().queue()));
    ASSERT_SUCCESS(clSetUserEventStatus(start, CL_COMPLETE));
    ASSERT_SUCCESS(clWaitForEvents(1, gate.address()));
}

// The command ends on another thread, at times while clSetEventCallback is still at work.
TEST(Events, ACallbackMayReleaseItsEventWhileItIsBeingSet) {
    std::atomic<int> calls = 0;
    const auto release = [](cl_event own, cl_int, void* count) {
        clReleaseEvent(own);
        ++*static_cast<std::atomic<int>*>(count);
    };
    constexpr int rounds = 2000;
    for (int round = 0; round < rounds; ++round) {
        cl_event event = nullptr;
        ASSERT_SUCCESS(clEnqueueMarkerWithWaitList(device().queue(), 0, nullptr, &event));
        ASSERT_SUCCESS(clSetEventCallback(event, CL_COMPLETE, release, &calls));
    }
    ASSERT_SUCCESS(clFlush(device().queue()));
    EXPECT_TRUE(eventually([&] { return calls == rounds; }));
}

TEST(Events, EachCallbackGetsTheStatusThatItAskedFor) {
    const Event gate = userEvent();
    const Event event = marker(device().queue(), {gate});
    std::array<std::atomic<cl_int>, 6> seen;
    const auto watch = [&](size_t first) {
        for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
            seen[first + status] = CL_QUEUED;
            check(clSetEventCallback(
                event, status, [](cl_event, cl_int got, void* to) { *static_cast<std::atomic<cl_int>*>(to) = got; },
                &seen[first + status]));
        }
    };
    watch(0);
    EXPECT_EQ(seen[CL_COMPLETE], CL_QUEUED);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    device().finish();
    watch(3);
    for (cl_int index = 0; index < 6; ++index)
        EXPECT_TRUE(eventually([&] { return seen[index] == index % 3; })) << index;
}

TEST(Events, OutOfOrderQueuePassesBlockedCommandsButNotBarriers) {
    REQUIRE_WEFT();
    const Queue queue = newQueue(outOfOrder);
    const auto counter = device().buffer<int>(1);
    const Kernel kernel = device().kernel("kernel void count(global int* a) { atomic_inc(a); }");
    kernel.setArguments(counter);
    const Event gate = userEvent();
    const Event blocked = launch(queue, kernel, 1, {gate});
    const Event everything = marker(queue);
    const Event free = launch(queue, kernel, 1);
    ASSERT_SUCCESS(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
    const Event behind = launch(queue, kernel, 1);

    ASSERT_SUCCESS(clWaitForEvents(1, free.address()));
    EXPECT_EQ(counter.read()[0], 1);
    EXPECT_GT(executionStatus(everything), CL_COMPLETE);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_SUCCESS(clWaitForEvents(1, behind.address()));
    EXPECT_EQ(executionStatus(blocked), CL_COMPLETE);
    EXPECT_EQ(counter.read()[0], 3);
}

TEST(Events, LongChainBehindAUserEvent) {
    for (const cl_command_queue_properties flags : {cl_command_queue_properties{0}, outOfOrder}) {
        const Queue queue = newQueue(flags);
        const Event gate = userEvent();
        Event last = gate;
        for (int link = 0; link < 50'000; ++link)
            last = marker(queue, {last});
        ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
        ASSERT_SUCCESS(clFinish(queue));
        EXPECT_EQ(executionStatus(last), CL_COMPLETE);
    }
}

TEST(Events, CommandsOutliveEverythingThatTheyUse) {
    REQUIRE_WEFT();
    const auto result = device().buffer<int>(64);
    const Event gate = userEvent();
    Event done;
    {
        const Queue queue = newQueue();
        const auto source = device().buffer<int>(64, 7);
        const Kernel kernel = device().kernel(
            "kernel void copy(global int* to, global int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }");
        kernel.setArguments(result, source);
        done = launch(queue, kernel, 64, {gate});
        ASSERT_SUCCESS(clFlush(queue));
    }
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_SUCCESS(clWaitForEvents(1, done.address()));
    EXPECT_TRUE(same(result.read(), std::vector(64, 7)));
}

TEST(Events, RandomGraphsFromManyThreadsMatchASequentialModel) {
    // A step does not commute with any other, so each cell records the order in which its steps ran.
    const Program program = device().build(
        "kernel void step(global uint* cell, uint k) { cell[get_global_id(0)] = cell[get_global_id(0)] * 31 + k; }");
    const std::vector queues{newQueue(), newQueue(), newQueue(outOfOrder), newQueue(outOfOrder)};
    const auto work = [&](uint64_t seed) {
        Random random(seed);
        const Kernel kernel = device().kernel(program, "step");
        const auto items = random.pick<size_t>({1, 5000});
        const auto cell = device().buffer<cl_uint>(items);
        cl_uint model = 0;
        Event last = marker(queues[0]);
        for (cl_uint step = 0; step < 2000; ++step) {
            const Queue& queue = queues[random.between<size_t>(0, queues.size() - 1)];
            std::vector after{last};
            if (random.chance(0.1))
                after.push_back(userEvent());
            kernel.setArguments(cell, step);
            last = launch(queue, kernel, items, after);
            model = model * 31 + step;
            check(clFlush(queue));
            if (after.size() == 2)
                check(clSetUserEventStatus(after[1], CL_COMPLETE));
            if (random.chance(0.05))
                check(random.chance(0.5) ? clFinish(queue) : clWaitForEvents(1, last.address()));
        }
        check(clWaitForEvents(1, last.address()));
        EXPECT_TRUE(same(cell.read(), std::vector(items, model)));
    };
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread)
        threads.emplace_back(work, rng().bits());
}

TEST(Events, ProfilingTimesRiseAndLieBetweenTheDevicesTimers) {
    const Queue queue = newQueue(CL_QUEUE_PROFILING_ENABLE);
    const auto buffer = device().buffer<int>(1 << 16);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.setArguments(buffer);
    const auto now = [] {
        cl_ulong onDevice = 0;
        cl_ulong onHost = 0;
        check(clGetDeviceAndHostTimer(device().id(), &onDevice, &onHost));
        return onDevice;
    };
    std::vector times{now()};
    const Event gate = userEvent();
    const Event event = launch(queue, kernel, buffer.size(), {gate});
    cl_ulong early = 0;
    EXPECT_STATUS(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof early, &early, nullptr),
                  CL_PROFILING_INFO_NOT_AVAILABLE);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_SUCCESS(clFinish(queue));
    for (cl_profiling_info query = CL_PROFILING_COMMAND_QUEUED; query <= CL_PROFILING_COMMAND_COMPLETE; ++query)
        times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, query));
    // A device's clock is only calibrated against the host's.
    times.push_back(now() + 1'000'000);
    EXPECT_TRUE(std::ranges::is_sorted(times)) << testing::PrintToString(times);
}

TEST(Events, BadArguments) {
    const Event gate = userEvent();
    const Event command = marker(device().queue());
    EXPECT_STATUS(clSetUserEventStatus(command, CL_COMPLETE), CL_INVALID_EVENT);
    EXPECT_STATUS(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_STATUS(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    EXPECT_STATUS(clSetEventCallback(gate, CL_QUEUED, [](cl_event, cl_int, void*) {}, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueMarkerWithWaitList(device().queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_STATUS(clEnqueueMarkerWithWaitList(device().queue(), 0, gate.address(), nullptr),
                  CL_INVALID_EVENT_WAIT_LIST);
    const Device other(device().id());
    EXPECT_STATUS(clEnqueueMarkerWithWaitList(other.queue(), 1, gate.address(), nullptr), CL_INVALID_CONTEXT);
    device().finish();
    cl_ulong time = 0;
    EXPECT_STATUS(clGetEventProfilingInfo(command, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
                  CL_PROFILING_INFO_NOT_AVAILABLE);
}

} // namespace
} // namespace conformance
