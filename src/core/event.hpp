#pragma once

#include "core/context.hpp"
#include "core/object.hpp"

#include <atomic>
#include <cstdint>

namespace weft::core {

class Command;

/// A status that only falls, from CL_QUEUED to CL_COMPLETE or an error, and those who wait for it. While nobody does,
/// a change of status is a single store.
class Event : public Object<cl_event, CL_INVALID_EVENT> {
public:
    using Callback = void(CL_CALLBACK*)(cl_event, cl_int status, void* userData);

    ~Event() override;

    [[nodiscard]] virtual Context& context() const = 0;
    [[nodiscard]] cl_command_type type() const { return type_; }
    /// Null for a user event.
    [[nodiscard]] Command* command();

    [[nodiscard]] cl_int status() const { return status_.load(); }
    [[nodiscard]] bool done() const { return status() <= CL_COMPLETE; }
    /// The status, after asking the device.
    virtual cl_int poll() { return status(); }
    /// Blocks until the event is done, and returns its status.
    virtual cl_int wait();

    /// Calls back once the status has fallen to `status`: at once, if it already has.
    void addCallback(cl_int status, Callback function, void* userData);
    /// Holds `dependant` back until this event is done.
    void addDependant(Command& dependant);

protected:
    Event(cl_command_type type, cl_int status) : type_(type), status_(status) {}

    /// Lowers the status, and tells whoever waits for that. The caller must hold a reference.
    void advance(cl_int status);
    /// Someone now waits to be told, so the end must be noticed without delay.
    virtual void expedite() {}

private:
    struct Watchers;

    Watchers& watchers();

    cl_command_type type_;
    std::atomic<std::int32_t> status_;
    std::atomic<Watchers*> watchers_ = nullptr;
};

class UserEvent final : public Event {
public:
    explicit UserEvent(Context& context) : Event(CL_COMMAND_USER, CL_SUBMITTED), context_(&context) {}

    [[nodiscard]] Context& context() const override { return *context_; }

    /// False if the status has been set before.
    bool finish(cl_int status);

private:
    Ref<Context> context_;
    std::atomic_flag finished_;
};

} // namespace weft::core
