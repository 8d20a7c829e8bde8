#include "api/enqueue.hpp"
#include "api/reply.hpp"
#include "core/device_enqueue.hpp"
#include "core/features.hpp"

namespace weft::api {
namespace {

void checkHostQueueFlags(cl_command_queue_properties flags) {
    require((flags & ~hostQueueFlags) == 0, CL_INVALID_VALUE, "{:#x} is not a valid set of queue properties", flags);
}

/// The value of a property in a list that has been checked.
std::optional<cl_queue_properties> valueOf(std::span<const cl_queue_properties> list, cl_queue_properties name) {
    for (std::size_t index = 0; index + 1 < list.size(); index += 2)
        if (list[index] == name)
            return list[index + 1];
    return std::nullopt;
}

Ref<Queue> createDeviceQueue(Context& context, Device& device, cl_command_queue_properties flags,
                             std::vector<cl_queue_properties> list) {
    checkHostQueueFlags(flags & ~(CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT));
    require(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_INVALID_VALUE,
            "an on-device queue must be out of order");
    require(hasPipesAndDeviceQueues(device.info()), CL_INVALID_QUEUE_PROPERTIES, "{} has no on-device queues",
            device.info().name);
    require(!valueOf(list, CL_QUEUE_PRIORITY_KHR) && !valueOf(list, CL_QUEUE_THROTTLE_KHR), CL_INVALID_QUEUE_PROPERTIES,
            "an on-device queue takes no hints");
    const cl_queue_properties bytes = valueOf(list, CL_QUEUE_SIZE).value_or(0);
    require(bytes <= deviceQueueBytes, CL_INVALID_VALUE, "CL_QUEUE_SIZE is {}, and the limit is {}", bytes,
            deviceQueueBytes);
    const auto queue = make<Queue>(context, device, flags, std::move(list));
    return (flags & CL_QUEUE_ON_DEVICE_DEFAULT) ? context.setDefaultDeviceQueue(*queue, false) : queue;
}

/// `flags` come from the older entry point, and `properties` from the newer.
cl_command_queue createQueue(cl_context contextHandle, cl_device_id deviceHandle, cl_command_queue_properties flags,
                             const cl_queue_properties* properties) {
    auto& context = as<Context>(contextHandle);
    Device& device = deviceIn(context, deviceHandle);
    auto list = readProperties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
        if (name == CL_QUEUE_PROPERTIES)
            flags = value;
        // Both hints have the same three levels, and neither changes how commands are scheduled.
        const bool hint = name == CL_QUEUE_PRIORITY_KHR || name == CL_QUEUE_THROTTLE_KHR;
        require(!hint || value == CL_QUEUE_PRIORITY_HIGH_KHR || value == CL_QUEUE_PRIORITY_MED_KHR ||
                    value == CL_QUEUE_PRIORITY_LOW_KHR,
                CL_INVALID_VALUE, "the hint {:#x} is not high, medium or low", value);
        return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE || hint;
    });
    if (properties && (flags & CL_QUEUE_ON_DEVICE))
        return publish(createDeviceQueue(context, device, flags, std::move(list)));
    checkHostQueueFlags(flags);
    require(!valueOf(list, CL_QUEUE_SIZE), CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for on-device queues");
    return publish(make<Queue>(context, device, flags, std::move(list)));
}

void answer(const Queue& queue, const Reply& reply) {
    switch (reply.query()) {
    case CL_QUEUE_CONTEXT: return reply.as<cl_context>(queue.context().handle());
    case CL_QUEUE_DEVICE: return reply.as<cl_device_id>(queue.device().handle());
    case CL_QUEUE_REFERENCE_COUNT: return reply.as<cl_uint>(queue.userReferences());
    case CL_QUEUE_PROPERTIES: return reply.as<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY: return reply.list(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT: {
        const Ref<Queue> found = queue.context().defaultDeviceQueue(queue.device());
        return reply.as<cl_command_queue>(found ? found->handle() : nullptr);
    }
    case CL_QUEUE_SIZE:
        require(queue.onDevice(), CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size");
        return reply.as<cl_uint>(valueOf(queue.properties(), CL_QUEUE_SIZE).value_or(deviceQueueBytes));
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* status) {
    return guard(context, status, [&] { return createQueue(context, device, flags, nullptr); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* status) {
    return guard(context, status, [&] { return createQueue(context, device, 0, properties); });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context contextHandle, cl_device_id deviceHandle, cl_command_queue handle) {
    return guard(contextHandle, [&] {
        auto& context = as<Context>(contextHandle);
        const Device& device = deviceIn(context, deviceHandle);
        require(hasPipesAndDeviceQueues(device.info()), CL_INVALID_OPERATION, "{} has no on-device queues",
                device.info().name);
        auto& queue = as<Queue>(handle);
        require(queue.onDevice() && &queue.context() == &context && &queue.device() == &device,
                CL_INVALID_COMMAND_QUEUE, "the queue is not an on-device queue of that context and device");
        context.setDefaultDeviceQueue(queue, true);
    });
}

cl_int clRetainCommandQueue(cl_command_queue handle) {
    return retain<Queue>(handle);
}

cl_int clReleaseCommandQueue(cl_command_queue handle) {
    return release<Queue>(handle);
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info query, size_t capacity, void* value,
                             size_t* size) {
    return guard(handle, [&] { answer(as<Queue>(handle), {query, capacity, value, size}); });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties flags, cl_bool enable,
                                 cl_command_queue_properties* before) {
    return guard(handle, [&] {
        Queue& queue = asHostQueue(handle);
        checkHostQueueFlags(flags);
        if (before)
            *before = queue.flags();
        queue.setFlags(enable ? queue.flags() | flags : queue.flags() & ~flags);
    });
}

cl_int clFlush(cl_command_queue handle) {
    return guard(handle, [&] { asHostQueue(handle).flush(); });
}

cl_int clFinish(cl_command_queue handle) {
    return guardHolding<Queue>(handle, [&](Queue& queue) {
        asHostQueue(handle).finish();
        queue.reportFault();
    });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
    return guard(queue, [&] { Enqueue(queue, waitCount, waitList, event).mark(CL_COMMAND_MARKER); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
    return guard(queue, [&] { Enqueue(queue, waitCount, waitList, event).mark(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, 0, nullptr, event);
        requirePointer(event, "event");
        enqueue.mark(CL_COMMAND_MARKER);
    });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
    return guard(queue, [&] { Enqueue(queue, 0, nullptr, nullptr).mark(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
    return guard(queue, [&] {
        const Context& context = as<Queue>(queue).context();
        for (cl_event event : nonEmptyListOf(count, events, "event_list"))
            within<Event>(context, event);
        Enqueue(queue, count, events, nullptr).mark(CL_COMMAND_BARRIER);
    });
}

} // extern "C"

} // namespace weft::api
