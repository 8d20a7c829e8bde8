#pragma once

#include "core/queue.hpp"
#include "core/recording.hpp"
#include "support/newer_api.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace weft::core {

class CommandBuffer;

/// What an update may change: everything.
inline constexpr cl_mutable_dispatch_fields_khr mutableFields =
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR |
    CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

/// The application's handle to a recorded launch. It lives as long as its command buffer.
class MutableCommand final : public Object<cl_mutable_command_khr, CL_INVALID_MUTABLE_COMMAND_KHR> {
public:
    /// What an update may change.
    struct State {
        std::shared_ptr<const Step> step;
        /// Whether the step's local size is the application's choice.
        bool localSizeGiven = false;
    };

    MutableCommand(CommandBuffer& buffer, Kernel& kernel, std::vector<cl_properties> properties,
                   cl_mutable_dispatch_fields_khr fields, State state)
        : buffer_(buffer), kernel_(&kernel), properties_(std::move(properties)), fields_(fields),
          state_(std::move(state)) {}

    [[nodiscard]] CommandBuffer& buffer() const { return buffer_; }
    /// The application's own object; the step has a clone.
    [[nodiscard]] Kernel& kernel() const { return *kernel_; }
    [[nodiscard]] std::span<const cl_properties> properties() const { return properties_; }
    [[nodiscard]] cl_mutable_dispatch_fields_khr updatableFields() const { return fields_; }
    [[nodiscard]] State state() const;

private:
    friend class CommandBuffer;

    CommandBuffer& buffer_;
    Ref<Kernel> kernel_;
    std::vector<cl_properties> properties_;
    cl_mutable_dispatch_fields_khr fields_;
    State state_;
    std::size_t index_ = 0;
};

/// Commands run in the order of their recording. That satisfies every sync point, since those can only point back.
class CommandBuffer final : public ContextObject<cl_command_buffer_khr, CL_INVALID_COMMAND_BUFFER_KHR> {
public:
    struct Options {
        cl_command_buffer_flags_khr flags = 0;
        cl_bitfield assertions = 0;
        std::vector<cl_properties> properties;
    };

    using Updates = std::map<MutableCommand*, MutableCommand::State>;

    CommandBuffer(Queue& queue, Options options)
        : ContextObject(queue.context()), queue_(&queue), options_(std::move(options)) {}

    [[nodiscard]] Queue& queue() const { return *queue_; }
    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] cl_command_buffer_state_khr state() const;
    [[nodiscard]] bool has(cl_sync_point_khr point) const;

    /// Throws CL_INVALID_OPERATION once it is finalized, as add() and finalize() do.
    void checkRecording() const;
    /// A barrier has no step, and only a launch has a handle.
    cl_sync_point_khr add(std::shared_ptr<const Step> step, Ref<MutableCommand> handle = {});
    void finalize();

    /// Replays that are enqueued already keep the steps that they had.
    void update(const Updates& updates);
    /// Throws CL_INVALID_OPERATION unless it is executable.
    std::shared_ptr<Recording> recording();

private:
    friend class MutableCommand;

    Ref<Queue> queue_;
    Options options_;

    mutable std::recursive_mutex mutex_;
    Steps steps_;
    std::vector<Ref<MutableCommand>> handles_;
    cl_sync_point_khr lastPoint_ = 0;
    /// How many steps lack an argument.
    std::size_t incomplete_ = 0;
    bool finalized_ = false;
    std::shared_ptr<Recording> recording_;
    bool updated_ = true;
};

} // namespace weft::core
