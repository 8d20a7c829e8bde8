#include "api/enqueue.hpp"

namespace weft::api {

void Enqueue::readWaitList(cl_uint count, const cl_event* handles) {
    for (cl_event handle : listOf(count, handles, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST))
        waitList_.add(&within<Event>(context(), handle, CL_INVALID_EVENT_WAIT_LIST));
}

void Enqueue::run(Ref<Command> command) const {
    if (!blocking_ && !event_)
        return queue_.enqueue(std::move(command), waitList_, false);
    queue_.enqueue(command, waitList_, blocking_);
    if (blocking_) {
        const cl_int status = command->wait();
        require(status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status, "an event in the wait list has failed");
        queue_.reportFault();
        require(status == CL_COMPLETE, status, "the command failed");
    }
    if (event_)
        *event_ = publish(command);
}

} // namespace weft::api
