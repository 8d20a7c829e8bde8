#include "api/boundary.hpp"
#include "api/reply.hpp"
#include "core/queue.hpp"

namespace weft::api {
namespace {

void answer(Event& event, const Reply& reply) {
    switch (reply.query()) {
    case CL_EVENT_COMMAND_QUEUE:
        return reply.as<cl_command_queue>(event.command() ? event.command()->queue().handle() : nullptr);
    case CL_EVENT_CONTEXT: return reply.as<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE: return reply.as<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply.as<cl_int>(event.poll());
    case CL_EVENT_REFERENCE_COUNT: return reply.as<cl_uint>(event.userReferences());
    default: reply.unknown();
    }
}

void answerProfiling(Event& event, const Reply& reply) {
    const Command* command = event.command();
    require(command, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
    require(command->profiled(), CL_PROFILING_INFO_NOT_AVAILABLE, "the queue lacks CL_QUEUE_PROFILING_ENABLE");
    require(event.poll() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    switch (reply.query()) {
    case CL_PROFILING_COMMAND_QUEUED: return reply.as<cl_ulong>(command->times().queued);
    case CL_PROFILING_COMMAND_SUBMIT: return reply.as<cl_ulong>(command->times().submitted);
    case CL_PROFILING_COMMAND_START: return reply.as<cl_ulong>(command->times().started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return reply.as<cl_ulong>(command->times().ended);
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
    return guard(context, status, [&] { return publish(make<UserEvent>(as<Context>(context))); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
    return guard(handle, [&] {
        auto& event = as<Event>(handle);
        require(!event.command(), CL_INVALID_EVENT, "the event is a command's, not a user event");
        require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status {} is neither CL_COMPLETE nor negative", status);
        require(static_cast<UserEvent&>(event).finish(status), CL_INVALID_OPERATION, "the status has been set already");
    });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
    // A callback may release the application's references meanwhile, and a failure is reported through the first.
    Ref<Event> first;
    return guard(count != 0 && handles ? handles[0] : nullptr, [&] {
        const auto list = nonEmptyListOf(count, handles, "event_list");
        first = &as<Event>(list.front());
        std::vector<Ref<Event>> others;
        for (cl_event handle : list.subspan(1))
            others.emplace_back(&within<Event>(first->context(), handle));

        cl_int worst = first->wait();
        for (const Ref<Event>& event : others)
            worst = std::min(worst, event->wait());
        if (worst != CL_COMPLETE)
            fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with {}", errorName(worst));
    });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, Event::Callback function, void* userData) {
    return guard(handle, [&] {
        auto& event = as<Event>(handle);
        require(function, CL_INVALID_VALUE, "pfn_notify is null");
        require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
                "there are no callbacks for the status {}", status);
        event.addCallback(status, function, userData);
    });
}

cl_int clRetainEvent(cl_event handle) {
    return retain<Event>(handle);
}

cl_int clReleaseEvent(cl_event handle) {
    return release<Event>(handle);
}

cl_int clGetEventInfo(cl_event handle, cl_event_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Event>(handle), {query, capacity, value, size}); });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answerProfiling(as<Event>(handle), {query, capacity, value, size}); });
}

} // extern "C"

} // namespace weft::api
