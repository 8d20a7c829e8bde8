#include "core/queue.hpp"

#include "core/lane.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace weft::core {

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : ContextObject(context), device_(&device), flags_(flags), properties_(std::move(properties)) {
    addLanes();
    context.addQueue(*this);
}

Queue::~Queue() {
    context().removeQueue(*this);
}

void Queue::addLanes() {
    // A device that works asynchronously overlaps the commands of one stream well enough.
    const bool several = !inOrder() && device_->sharesHostMemory();
    const std::size_t count = several ? std::clamp(device_->info().computeUnits, 2U, 16U) : 1;
    while (lanes_.size() < count)
        lanes_.push_back(Lane::create(*device_));
}

void Queue::setFlags(cl_command_queue_properties flags) {
    if ((flags ^ flags_) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        finish();
    flags_ = flags;
    addLanes();
}

void Queue::enqueue(Ref<Command> command, std::span<Event* const> waitList, bool callerWaits) {
    if (inOrder() && waitList.empty())
        return lanes_.front()->push(std::move(command), callerWaits);

    // This hold keeps the command from being dispatched while its dependencies are still being added.
    command->holdBack();
    for (Event* event : waitList) {
        if (event->status() != CL_COMPLETE)
            command->failWith(*event);
        waitFor(*command, *event);
    }
    if (inOrder()) {
        command->holds_.fetch_sub(1);
        lanes_.front()->push(std::move(command), callerWaits);
    } else {
        orderAmongOutstanding(*command, !waitList.empty());
        command->letGo();
    }
}

void Queue::waitFor(Command& command, Event& event) {
    const Command* earlier = event.command();
    Lane* lane = earlier && &earlier->queue().device() == &device() ? earlier->lane() : nullptr;
    // A lane keeps its own order, and some devices keep that between lanes, with no round trip through the host.
    if (!lane || (lane == lanes_.front().get() ? lanes_.size() != 1 : !lane->offerLead(earlier->ticket())))
        event.addDependant(command);
}

void Queue::orderAmongOutstanding(Command& command, bool hasWaitList) {
    const bool isBarrier = command.type() == CL_COMMAND_BARRIER;
    const std::scoped_lock lock(mutex_);
    if (barrier_)
        waitFor(command, *barrier_);
    if (!hasWaitList && (isBarrier || command.type() == CL_COMMAND_MARKER)) {
        for (const auto& [serial, earlier] : outstanding_)
            waitFor(command, *earlier);
        outstanding_.clear();
    }
    outstanding_.emplace_hint(outstanding_.end(), serials_ + 1, &command);
    command.serial_ = ++serials_;
    if (isBarrier)
        barrier_ = &command;
}

void Queue::dispatch(Command& command) {
    if (command.serial_ == 0)
        lanes_.front()->poke();
    else
        (*std::ranges::min_element(lanes_, {}, &Lane::backlog))->push(&command, false);
}

void Queue::forget(const Command& command) {
    const std::scoped_lock lock(mutex_);
    outstanding_.erase(command.serial_);
    if (barrier_ == &command)
        barrier_ = nullptr;
}

void Queue::expedite() {
    lanes_.front()->expedite();
}

void Queue::flush() {
    lanes_.front()->poll();
}

void Queue::finish() {
    if (inOrder()) {
        Lane& lane = *lanes_.front();
        if (lane.assist(lane.lastTicket()))
            return;
        const auto marker = make<Command>(*this, CL_COMMAND_MARKER, false);
        lane.push(marker, true);
        marker->wait();
        return;
    }
    std::vector<Ref<Command>> commands;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& [serial, command] : outstanding_)
            commands.emplace_back(command);
    }
    for (const Ref<Command>& command : commands)
        command->wait();
}

bool Queue::noteFault(cl_int code) {
    cl_int none = CL_SUCCESS;
    return fault_.compare_exchange_strong(none, code);
}

void Queue::reportFault() {
    if (fault_.load(std::memory_order_relaxed) == CL_SUCCESS) [[likely]]
        return;
    const cl_int code = fault_.exchange(CL_SUCCESS);
    require(code == CL_SUCCESS, CL_OUT_OF_RESOURCES, "an earlier command failed with {}", errorName(code));
}

} // namespace weft::core
