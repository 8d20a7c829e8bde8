// Pipes and on-device queues, for the tests of both OpenCL C and SPIR-V.
#pragma once

#include "harness/test.hpp"

namespace conformance {

inline Memory newPipe(cl_uint packetBytes, cl_uint packets) {
    return create<Memory>(clCreatePipe, device().context(), 0, packetBytes, packets, nullptr);
}

inline constexpr cl_command_queue_properties onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

inline Queue newDeviceQueue(cl_command_queue_properties flags = CL_QUEUE_ON_DEVICE_DEFAULT) {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, onDevice | flags, 0};
    return create<Queue>(clCreateCommandQueueWithProperties, device().context(), device().id(), list.data());
}

} // namespace conformance
