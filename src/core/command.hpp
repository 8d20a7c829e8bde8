#pragma once

#include "core/action.hpp"
#include "core/event.hpp"
#include "support/recycled.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace weft::core {

class Lane;
class Queue;

/// An action, the events that it waits for, and its own event, in one object. As it stands it is a marker.
class Command : public Event {
public:
    struct Times {
        cl_ulong queued = 0;
        cl_ulong submitted = 0;
        cl_ulong started = 0;
        cl_ulong ended = 0;
    };

    /// `observed` says that the application gets the event.
    Command(Queue& queue, cl_command_type type, bool observed);
    ~Command() override;

    [[nodiscard]] Context& context() const override;
    [[nodiscard]] Queue& queue() const { return *queue_; }
    [[nodiscard]] bool observed() const { return observed_; }
    /// Whether the application may ask for its times. A trace has every command timed.
    [[nodiscard]] bool profiled() const { return profiled_; }
    [[nodiscard]] bool timed() const { return timed_; }
    [[nodiscard]] const Times& times() const { return times_; }

    cl_int poll() override;
    /// The waiting thread works on the command, and on those before it, if it can.
    cl_int wait() override;

    /// The command fails if `event` does. This alone does not make it wait.
    void failWith(Event& event) { prerequisites_.emplace_back(&event); }
    /// Those events, until the command starts.
    [[nodiscard]] std::span<const Ref<Event>> prerequisites() const { return prerequisites_; }
    [[nodiscard]] bool failed() const { return failure_ != CL_SUCCESS; }
    /// A command is ready once each holdBack() has had its letGo().
    void holdBack() { holds_.fetch_add(1); }
    void letGo();
    [[nodiscard]] bool ready() const { return holds_.load() == 0; }

    /// The lane that it has been put in, if any yet, and its place there.
    [[nodiscard]] Lane* lane() const { return lane_.load(std::memory_order_acquire); }
    [[nodiscard]] std::uint64_t ticket() const { return ticket_; }

    [[nodiscard]] bool mayBlock() const { return action_ && action_->mayBlock(); }
    /// Gives the stream the command's operations, unless it has failed.
    void start(Stream& stream) noexcept;
    /// Fails the command with the exception being handled.
    void recordFailure() noexcept;
    /// Replaces the host's times with the device's.
    void setDeviceTimes(cl_ulong started, cl_ulong ended);
    /// Ends the command, once the device has done its operations.
    void complete() noexcept;

protected:
    /// The action's storage is the derived class's. It is destroyed before the command completes, so that a command
    /// that the application keeps holds no memory object.
    void setAction(Action& action) { action_ = &action; }
    virtual void destroyAction() {}

private:
    friend class CommandList;
    friend class Lane;
    friend class Queue;

    void expedite() override;

    Ref<Queue> queue_;
    Action* action_ = nullptr;
    std::vector<Ref<Event>> prerequisites_;
    std::atomic<int> holds_ = 0;
    cl_int failure_ = CL_SUCCESS;
    bool observed_;
    bool profiled_;
    bool timed_;

    std::atomic<Lane*> lane_ = nullptr;
    std::uint64_t ticket_ = 0;
    Command* next_ = nullptr;
    /// Its place among the commands of an out-of-order queue; zero in an in-order one.
    std::uint64_t serial_ = 0;
    Times times_;
};

template <std::derived_from<Action> ActionType>
class CommandWith final : public Command, public Recycled<CommandWith<ActionType>> {
public:
    template <typename... Args>
    CommandWith(Queue& queue, cl_command_type type, bool observed, Args&&... arguments)
        : Command(queue, type, observed), action_(std::in_place, std::forward<Args>(arguments)...) {
        setAction(*action_);
    }

private:
    void destroyAction() override { action_.reset(); }

    std::optional<ActionType> action_;
};

/// A first-in, first-out list that owns its commands and never allocates.
class CommandList {
public:
    CommandList() = default;
    CommandList(const CommandList&) = delete;
    CommandList& operator=(const CommandList&) = delete;
    ~CommandList() = default;

    [[nodiscard]] Command* front() const { return front_; }

    void push(Ref<Command> command) {
        Command* added = command.detach();
        (front_ ? back_->next_ : front_) = added;
        back_ = added;
    }

    Ref<Command> pop() { return Ref<Command>::adopt(std::exchange(front_, front_->next_)); }

    /// Moves all of `other` to the end of this list.
    void append(CommandList& other) {
        if (!other.front_)
            return;
        (front_ ? back_->next_ : front_) = std::exchange(other.front_, nullptr);
        back_ = other.back_;
    }

private:
    Command* front_ = nullptr;
    Command* back_ = nullptr;
};

} // namespace weft::core
