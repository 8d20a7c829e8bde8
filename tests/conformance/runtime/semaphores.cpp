#include "host/command_buffer.hpp"
#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using Properties = std::vector<cl_semaphore_properties_khr>;
using Semaphore = std::shared_ptr<_cl_semaphore_khr>;

Semaphore newSemaphore(const Device& owner = device()) {
    const Properties binary = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    return {create<cl_semaphore_khr>(EXTENSION(clCreateSemaphoreWithPropertiesKHR), owner.context(), binary.data()),
            EXTENSION(clReleaseSemaphoreKHR)};
}

Event enqueue(decltype(clEnqueueWaitSemaphoresKHR)* function, cl_command_queue queue, const Semaphore& semaphore,
              const std::vector<Event>& after) {
    const WaitList list(after);
    cl_semaphore_khr handle = semaphore.get();
    Event event;
    check(function(queue, 1, &handle, nullptr, list.size(), list.data(), event.out()));
    check(clFlush(queue));
    return event;
}

Event signalOn(cl_command_queue queue, const Semaphore& semaphore, const std::vector<Event>& after = {}) {
    return enqueue(EXTENSION(clEnqueueSignalSemaphoresKHR), queue, semaphore, after);
}

Event waitOn(cl_command_queue queue, const Semaphore& semaphore) {
    return enqueue(EXTENSION(clEnqueueWaitSemaphoresKHR), queue, semaphore, {});
}

cl_ulong payloadOf(const Semaphore& semaphore) {
    return info<cl_ulong>(EXTENSION(clGetSemaphoreInfoKHR), semaphore.get(), CL_SEMAPHORE_PAYLOAD_KHR);
}

TEST(Semaphores, TwoQueuesTakeTurns) {
    REQUIRE("cl_khr_semaphore");
    const auto value = device().buffer<cl_uint>(1);
    const Kernel kernel = device().kernel("kernel void k(global uint* a, uint turn) { *a = *a * 3 + turn; }");
    const Queue queues[] = {newQueue(), newQueue()};
    const Semaphore turns[] = {newSemaphore(), newSemaphore()};
    const Event gate = userEvent();
    signalOn(device().queue(), turns[0], {gate});
    cl_uint expected = 0;
    for (cl_uint turn = 0; turn < 200; ++turn) {
        waitOn(queues[turn % 2], turns[turn % 2]);
        kernel.setArguments(value, turn);
        launch(queues[turn % 2], kernel, 1);
        signalOn(queues[turn % 2], turns[1 - turn % 2]);
        expected = expected * 3 + turn;
    }
    waitOn(device().queue(), turns[0]);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(value.read()[0], expected);
}

TEST(Semaphores, ThePayloadFollowsSignalsAndWaits) {
    REQUIRE("cl_khr_semaphore");
    const Semaphore semaphore = newSemaphore();
    const Event gate = userEvent();
    signalOn(device().queue(), semaphore, {gate});
    EXPECT_EQ(payloadOf(semaphore), 0);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    device().finish();
    EXPECT_EQ(payloadOf(semaphore), 1);
    waitOn(device().queue(), semaphore);
    device().finish();
    EXPECT_EQ(payloadOf(semaphore), 0);
}

TEST(Semaphores, AWaitMayComeFirstAndEndsAsItsSignalDoes) {
    REQUIRE_WEFT();
    const Queue other = newQueue();
    Semaphore semaphore = newSemaphore();
    for (const cl_int status : {CL_COMPLETE, -1}) {
        const Event gate = userEvent();
        const Event wait = waitOn(other, semaphore);
        signalOn(device().queue(), semaphore, {gate});
        EXPECT_GT(executionStatus(wait), CL_COMPLETE);
        ASSERT_SUCCESS(clSetUserEventStatus(gate, status));
        EXPECT_EQ(clWaitForEvents(1, wait.address()) == CL_SUCCESS, status == CL_COMPLETE);
    }
    const Event hopeless = waitOn(other, semaphore);
    semaphore.reset();
    EXPECT_STATUS(clWaitForEvents(1, hopeless.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST(Semaphores, BadInputIsRefusedAndTakesNoSignal) {
    REQUIRE("cl_khr_semaphore");
    const auto creation = [](const Properties& properties) {
        return statusOf(EXTENSION(clCreateSemaphoreWithPropertiesKHR), device().context(), properties.data());
    };
    constexpr cl_properties type = CL_SEMAPHORE_TYPE_KHR;
    constexpr cl_properties binary = CL_SEMAPHORE_TYPE_BINARY_KHR;
    EXPECT_STATUS(creation({0}), CL_INVALID_VALUE);
    EXPECT_STATUS(creation({type, 9, 0}), CL_INVALID_PROPERTY);
    EXPECT_STATUS(creation({type, binary, type, binary, 0}), CL_INVALID_PROPERTY);
    EXPECT_STATUS(creation({type, binary, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, 0, 0}), CL_INVALID_DEVICE);

    const Semaphore own = newSemaphore();
    const Semaphore foreign = newSemaphore(Device(device().id()));
    signalOn(device().queue(), own);
    const auto wait = [&](cl_uint count, cl_semaphore_khr second) {
        const cl_semaphore_khr both[] = {own.get(), second};
        return EXTENSION(clEnqueueWaitSemaphoresKHR)(device().queue(), count, both, nullptr, 0, nullptr, nullptr);
    };
    EXPECT_STATUS(wait(0, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(wait(2, nullptr), CL_INVALID_SEMAPHORE_KHR);
    EXPECT_STATUS(wait(2, foreign.get()), CL_INVALID_CONTEXT);
    device().finish();
    EXPECT_EQ(payloadOf(own), 1);
}

} // namespace
} // namespace conformance
