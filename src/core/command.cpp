#include "core/command.hpp"

#include "core/lane.hpp"
#include "core/queue.hpp"
#include "core/trace.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/threads.hpp"

#include <algorithm>

namespace weft::core {

Command::Command(Queue& queue, cl_command_type type, bool observed)
    : Event(type, CL_SUBMITTED), queue_(&queue), observed_(observed), profiled_(observed && queue.profiling()),
      timed_(profiled_ || trace::enabled()) {
    if (timed_)
        times_.queued = times_.submitted = nanoseconds();
}

Command::~Command() = default;

Context& Command::context() const {
    return queue_->context();
}

cl_int Command::poll() {
    if (Lane* own = lane(); own && !done())
        own->poll();
    return status() == CL_SUBMITTED && !ready() ? CL_QUEUED : status();
}

cl_int Command::wait() {
    if (done())
        return status();
    // In an out-of-order queue a command joins a lane only when it is ready.
    for (Patience patience(Lane::waitLimit); !lane() && patience.pause();) {
    }
    if (Lane* own = lane())
        own->assist(ticket_);
    if (!done())
        ThreadPool::instance().rouse();
    return Event::wait();
}

void Command::expedite() {
    queue_->expedite();
}

void Command::letGo() {
    if (holds_.fetch_sub(1) == 1)
        queue_->dispatch(*this);
}

void Command::start(Stream& stream) noexcept {
    // One earlier in this lane may have failed without being complete yet.
    const auto hasFailed = [&](const Ref<Event>& event) {
        const Command* earlier = event->command();
        return event->status() < 0 || (earlier && earlier->lane() == lane() && earlier->failed());
    };
    if (std::ranges::any_of(prerequisites_, hasFailed))
        failure_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    const bool follows = !std::ranges::all_of(prerequisites_, &Event::done);
    prerequisites_.clear();
    if (failure_ != CL_SUCCESS)
        return;
    try {
        // A device that works on its own is given commands long before it gets to them.
        if (observed_ && !follows && lane()->isNext(ticket_))
            advance(CL_RUNNING);
        if (timed_)
            times_.started = nanoseconds();
        if (action_)
            action_->start(stream);
    } catch (...) {
        recordFailure();
    }
}

void Command::recordFailure() noexcept {
    if (failure_ != CL_SUCCESS)
        return;
    failure_ = CL_OUT_OF_HOST_MEMORY;
    try {
        const Error error = currentError();
        failure_ = error.code();
        // A device is withdrawn only when the process exits, which is no fault.
        if (queue_->noteFault(error.code()) && error.code() != CL_DEVICE_NOT_AVAILABLE)
            warn("a command failed: {}", error.what());
        context().report(std::string("a command failed: ") + error.what());
    } catch (...) {
        queue_->noteFault(failure_);
    }
}

void Command::setDeviceTimes(cl_ulong started, cl_ulong ended) {
    times_.started = std::max(started, times_.submitted);
    times_.ended = std::max(ended, times_.started);
}

void Command::complete() noexcept {
    if (timed_ && times_.ended == 0)
        times_.ended = nanoseconds();
    if (timed_ && trace::enabled())
        trace::record(*this, action_, failure_);
    if (Action* action = std::exchange(action_, nullptr)) {
        try {
            if (failure_ == CL_SUCCESS)
                action->conclude();
        } catch (...) {
            recordFailure();
        }
        destroyAction();
    }
    advance(failure_);
    if (serial_ != 0)
        queue_->forget(*this);
}

} // namespace weft::core
