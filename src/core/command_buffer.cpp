#include "core/command_buffer.hpp"

#include "support/error.hpp"

namespace weft::core {

MutableCommand::State MutableCommand::state() const {
    const std::scoped_lock lock(buffer_.mutex_);
    return state_;
}

cl_command_buffer_state_khr CommandBuffer::state() const {
    const std::scoped_lock lock(mutex_);
    if (!finalized_)
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    return incomplete_ == 0 ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

bool CommandBuffer::has(cl_sync_point_khr point) const {
    const std::scoped_lock lock(mutex_);
    return point >= 1 && point <= lastPoint_;
}

void CommandBuffer::checkRecording() const {
    require(state() == CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has been finalized");
}

cl_sync_point_khr CommandBuffer::add(std::shared_ptr<const Step> step, Ref<MutableCommand> handle) {
    const std::scoped_lock lock(mutex_);
    checkRecording();
    if (handle)
        handles_.emplace_back(std::move(handle))->index_ = steps_.size();
    if (step && !steps_.emplace_back(std::move(step))->action)
        ++incomplete_;
    return ++lastPoint_;
}

void CommandBuffer::finalize() {
    const std::scoped_lock lock(mutex_);
    checkRecording();
    finalized_ = true;
}

void CommandBuffer::update(const Updates& updates) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [command, state] : updates) {
        std::shared_ptr<const Step>& step = steps_[command->index_];
        incomplete_ = incomplete_ - (step->action ? 0 : 1) + (state.step->action ? 0 : 1);
        step = state.step;
        command->state_ = state;
        updated_ = true;
    }
}

std::shared_ptr<Recording> CommandBuffer::recording() {
    const std::scoped_lock lock(mutex_);
    require(finalized_, CL_INVALID_OPERATION, "the command buffer has not been finalized");
    require(incomplete_ == 0, CL_INVALID_OPERATION, "{} of the recorded launches still lack an argument", incomplete_);
    if (updated_)
        recording_ = std::make_shared<Recording>(context(), queue_->device(), steps_, recording_.get());
    updated_ = false;
    return recording_;
}

} // namespace weft::core
