#pragma once

#include "core/command.hpp"
#include "core/context.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace weft::core {

/// Orders commands. An in-order queue is one lane, which every command joins at once. In an out-of-order queue a
/// command joins the least busy of several lanes when it is ready. Commands need no flush.
class Queue final : public ContextObject<cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
    Queue(Context& context, Device& device, cl_command_queue_properties flags,
          std::vector<cl_queue_properties> properties);
    ~Queue() override;

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] cl_command_queue_properties flags() const { return flags_; }
    /// Such a queue is only a name for kernels to pass around: see device_enqueue.hpp.
    [[nodiscard]] bool onDevice() const { return (flags_ & CL_QUEUE_ON_DEVICE) != 0; }
    [[nodiscard]] bool profiling() const { return (flags_ & CL_QUEUE_PROFILING_ENABLE) != 0; }
    [[nodiscard]] std::span<const cl_queue_properties> properties() const { return properties_; }
    /// No other thread may use the queue meanwhile.
    void setFlags(cl_command_queue_properties flags);

    /// `callerWaits` promises that the caller goes on to wait for the command.
    void enqueue(Ref<Command> command, std::span<Event* const> waitList, bool callerWaits);
    void flush();
    /// Waits for the commands enqueued so far.
    void finish();

    /// Throws, once, if a command has failed by its own fault, which the application may have no event to learn from.
    void reportFault();

private:
    friend class Command;

    [[nodiscard]] bool inOrder() const { return (flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
    void addLanes();
    void waitFor(Command& command, Event& event);
    void orderAmongOutstanding(Command& command, bool hasWaitList);

    /// The command is ready.
    void dispatch(Command& command);
    void forget(const Command& command);
    void expedite();
    /// False if an earlier fault is still to be reported.
    bool noteFault(cl_int code);

    Ref<Device> device_;
    cl_command_queue_properties flags_;
    std::vector<cl_queue_properties> properties_;
    std::vector<std::shared_ptr<Lane>> lanes_;
    std::atomic<cl_int> fault_ = CL_SUCCESS;

    // For an out-of-order queue: the commands that are not complete and that no marker waits for, by serial.
    std::mutex mutex_;
    std::map<std::uint64_t, Command*> outstanding_;
    Command* barrier_ = nullptr;
    std::uint64_t serials_ = 0;
};

} // namespace weft::core
