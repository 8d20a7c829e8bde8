#pragma once

#include "api/boundary.hpp"
#include "core/queue.hpp"
#include "support/small_vector.hpp"

namespace weft::api {

inline Queue& asHostQueue(cl_command_queue handle) {
    auto& queue = as<Queue>(handle);
    require(!queue.onDevice(), CL_INVALID_COMMAND_QUEUE, "only kernels can use an on-device queue");
    return queue;
}

/// What all clEnqueue functions have in common: the queue, the wait list, the event, and blocking.
class Enqueue {
public:
    Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event,
            cl_bool blocking = CL_FALSE)
        : queue_(asHostQueue(queue)), event_(event), blocking_(blocking != CL_FALSE) {
        if (waitCount != 0 || waitList)
            readWaitList(waitCount, waitList);
    }
    /// For a command buffer: the command is not enqueued, and its action, if it has one, is left in `recorded`.
    Enqueue(Queue& queue, std::unique_ptr<Action>& recorded) : queue_(queue), recorded_(&recorded) {}
    Enqueue(const Enqueue&) = delete;
    Enqueue& operator=(const Enqueue&) = delete;
    ~Enqueue() = default;

    [[nodiscard]] Context& context() const { return queue_.context(); }
    [[nodiscard]] Device& device() const { return queue_.device(); }
    [[nodiscard]] std::span<Event* const> waitList() const { return waitList_; }
    /// Adds to the wait list an event that the caller keeps alive meanwhile.
    void waitFor(Event& event) { waitList_.add(&event); }

    /// Enqueues a command whose action is made from `arguments`.
    template <typename ActionType, typename... Args>
    void submit(cl_command_type type, Args&&... arguments) const {
        if (recorded_)
            *recorded_ = std::make_unique<ActionType>(std::forward<Args>(arguments)...);
        else
            run(make<CommandWith<ActionType>>(queue_, type, event_ != nullptr, std::forward<Args>(arguments)...));
    }

    /// Enqueues a command that does nothing.
    void mark(cl_command_type type) const {
        if (!recorded_)
            run(make<Command>(queue_, type, event_ != nullptr));
    }

    void run(Ref<Command> command) const;

private:
    void readWaitList(cl_uint count, const cl_event* handles);

    Queue& queue_;
    cl_event* event_ = nullptr;
    bool blocking_ = false;
    std::unique_ptr<Action>* recorded_ = nullptr;
    SmallVector<Event*, 8> waitList_;
};

} // namespace weft::api
