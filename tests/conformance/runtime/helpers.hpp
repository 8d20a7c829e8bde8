// What the runtime's tests share.
#pragma once

#include "harness/test.hpp"

#include <chrono>

namespace conformance {

inline Event userEvent() {
    return create<Event>(clCreateUserEvent, device().context());
}

inline Queue newQueue(cl_command_queue_properties flags = 0) {
    return create<Queue>(clCreateCommandQueue, device().context(), device().id(), flags);
}

inline Memory newBuffer(size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE, void* hostPointer = nullptr) {
    return create<Memory>(clCreateBuffer, device().context(), flags, bytes, hostPointer);
}

inline Memory subBuffer(cl_mem parent, size_t origin, size_t bytes, cl_mem_flags flags = 0) {
    const cl_buffer_region region{origin, bytes};
    return create<Memory>(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

inline size_t subBufferAlignment() {
    return device().info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

inline cl_int executionStatus(cl_event event) {
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// A wait list as its two parameters take it.
struct WaitList {
    WaitList(const std::vector<Event>& events) : handles(events.begin(), events.end()) {}

    cl_uint size() const { return handles.size(); }
    const cl_event* data() const { return handles.empty() ? nullptr : handles.data(); }

    std::vector<cl_event> handles;
};

inline Event marker(cl_command_queue queue, const std::vector<Event>& after = {}) {
    const WaitList list(after);
    Event event;
    check(clEnqueueMarkerWithWaitList(queue, list.size(), list.data(), event.out()));
    return event;
}

inline Event launch(cl_command_queue queue, cl_kernel kernel, size_t items, const std::vector<Event>& after = {}) {
    const WaitList list(after);
    Event event;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, list.size(), list.data(), event.out()));
    return event;
}

/// Polls, with no OpenCL call of its own. It gives up only so that a fault is not a hang.
template <typename Condition>
bool eventually(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    return condition();
}

inline constexpr const char* incrementSource = "kernel void increment(global int* a) { a[get_global_id(0)] += 1; }";

} // namespace conformance

/// Declares a local pointer to an extension's function, with the function's own name.
#define EXTENSION_FUNCTION(name)                                                                                       \
    const auto name =                                                                                                  \
        reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(device().platform(), #name));             \
    ASSERT_NE(name, nullptr)

#define REQUIRE_CPU()                                                                                                  \
    SKIP_UNLESS(device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU, "the device is not a CPU")
