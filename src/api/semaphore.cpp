#include "core/semaphore.hpp"

#include "api/enqueue.hpp"
#include "api/reply.hpp"

namespace weft::api {
namespace {

/// The one device of a list that ends in zero.
Device& listedDevice(const Context& context, const cl_properties* list) {
    require(list[0] != CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR && list[1] == CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR,
            CL_INVALID_DEVICE, "a semaphore's list of devices must hold exactly one");
    for (const Ref<Device>& device : context.devices())
        if (addressOf(device->handle()) == list[0])
            return *device;
    fail(CL_INVALID_DEVICE, "the listed device is not in the context");
}

Ref<Semaphore> createSemaphore(Context& context, const cl_properties* properties) {
    requirePointer(properties, "sema_props");
    bool typed = false;
    Device* device = nullptr;
    // One value is a list, which readProperties() cannot step over.
    const cl_properties* entry = properties;
    for (; *entry != 0; entry += 2) {
        if (*entry == CL_SEMAPHORE_TYPE_KHR && !std::exchange(typed, true))
            require(entry[1] == CL_SEMAPHORE_TYPE_BINARY_KHR, CL_INVALID_PROPERTY, "the type {:#x} is unknown",
                    entry[1]);
        else if (*entry == CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR && !device)
            device = &listedDevice(context, ++entry);
        else
            fail(CL_INVALID_PROPERTY, "the property {:#x} is not supported, or is given twice", *entry);
    }
    require(typed, CL_INVALID_VALUE, "CL_SEMAPHORE_TYPE_KHR is not given");
    require(device || context.devices().size() == 1, CL_INVALID_PROPERTY,
            "the context has several devices, so one must be listed");
    return make<Semaphore>(context, device ? *device : *context.devices().front(), std::vector(properties, entry + 1));
}

/// Checks all that a wait or a signal is given, before any semaphore changes.
std::vector<Semaphore*> semaphoresFor(const Enqueue& enqueue, cl_uint count, const cl_semaphore_khr* handles) {
    std::vector<Semaphore*> semaphores;
    for (cl_semaphore_khr handle : nonEmptyListOf(count, handles, "sema_objects")) {
        auto& semaphore = as<Semaphore>(handle);
        require(&semaphore.device() == &enqueue.device(), CL_INVALID_COMMAND_QUEUE,
                "the semaphore is for another device than the queue's");
        semaphores.push_back(&within<Semaphore>(enqueue.context(), handle));
    }
    require(std::ranges::none_of(enqueue.waitList(), [](const Event* event) { return event->status() < 0; }),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the wait list has failed");
    return semaphores;
}

void answer(const Semaphore& semaphore, const Reply& reply) {
    switch (reply.query()) {
    case CL_SEMAPHORE_CONTEXT_KHR: return reply.as<cl_context>(semaphore.context().handle());
    case CL_SEMAPHORE_REFERENCE_COUNT_KHR: return reply.as<cl_uint>(semaphore.userReferences());
    case CL_SEMAPHORE_PROPERTIES_KHR: return reply.list(semaphore.properties());
    case CL_SEMAPHORE_TYPE_KHR: return reply.as<cl_semaphore_type_khr>(CL_SEMAPHORE_TYPE_BINARY_KHR);
    case CL_SEMAPHORE_PAYLOAD_KHR: return reply.as<cl_semaphore_payload_khr>(semaphore.signalled() ? 1 : 0);
    case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: return reply.as<cl_device_id>(semaphore.device().handle());
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_semaphore_khr clCreateSemaphoreWithPropertiesKHR(cl_context context, const cl_semaphore_properties_khr* properties,
                                                    cl_int* status) {
    return guard(context, status, [&] { return publish(createSemaphore(as<Context>(context), properties)); });
}

cl_int clEnqueueWaitSemaphoresKHR(cl_command_queue queue, cl_uint count, const cl_semaphore_khr* handles,
                                  const cl_semaphore_payload_khr* /*payloads*/, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        Enqueue enqueue(queue, waitCount, waitList, event);
        std::vector<Ref<Event>> signals;
        for (Semaphore* semaphore : semaphoresFor(enqueue, count, handles))
            enqueue.waitFor(*signals.emplace_back(semaphore->takeSignal()));
        enqueue.mark(CL_COMMAND_SEMAPHORE_WAIT_KHR);
    });
}

cl_int clEnqueueSignalSemaphoresKHR(cl_command_queue queue, cl_uint count, const cl_semaphore_khr* handles,
                                    const cl_semaphore_payload_khr* /*payloads*/, cl_uint waitCount,
                                    const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        const std::vector<Semaphore*> semaphores = semaphoresFor(enqueue, count, handles);
        const auto signal = make<Command>(as<Queue>(queue), CL_COMMAND_SEMAPHORE_SIGNAL_KHR, true);
        enqueue.run(signal);
        for (Semaphore* semaphore : semaphores)
            semaphore->addSignal(*signal);
    });
}

cl_int clGetSemaphoreInfoKHR(cl_semaphore_khr handle, cl_semaphore_info_khr query, size_t capacity, void* value,
                             size_t* size) {
    return guard(handle, [&] { answer(as<Semaphore>(handle), {query, capacity, value, size}); });
}

/// It belongs to cl_khr_external_semaphore, but programs look it up along with the others.
cl_int clGetSemaphoreHandleForTypeKHR(cl_semaphore_khr handle, cl_device_id device,
                                      cl_external_semaphore_handle_type_khr type, size_t /*capacity*/, void* /*value*/,
                                      size_t* /*size*/) {
    return guard(handle, [&] {
        const auto& semaphore = as<Semaphore>(handle);
        require(!device || &as<Device>(device) == &semaphore.device(), CL_INVALID_DEVICE,
                "the semaphore is for another device");
        fail(CL_INVALID_VALUE, "no semaphore can be exported as the type {:#x}", type);
    });
}

cl_int clRetainSemaphoreKHR(cl_semaphore_khr handle) {
    return retain<Semaphore>(handle);
}

cl_int clReleaseSemaphoreKHR(cl_semaphore_khr handle) {
    return release<Semaphore>(handle);
}

} // extern "C"

} // namespace weft::api
