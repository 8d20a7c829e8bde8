// The commands of a command buffer, and how they are done again and again.
#pragma once

#include "core/action.hpp"
#include "core/kernel.hpp"
#include "core/range.hpp"

#include <memory>
#include <mutex>
#include <vector>

namespace weft::core {

/// One recorded command. It never changes: an update replaces it.
struct Step {
    /// A copy or a fill, which keeps no state while it runs.
    explicit Step(std::unique_ptr<Action> transfer) : action(std::move(transfer)) {}
    /// A launch of a kernel object that nothing else will change.
    Step(Device& device, Ref<Kernel> launched, const Range& items);

    /// Null while the kernel lacks an argument.
    std::unique_ptr<Action> action;
    Ref<Kernel> kernel;
    Range range;
    /// A kernel object does not keep its arguments alive, and until there is an action, nothing else would.
    std::vector<Ref<Memory>> arguments;
};

using Steps = std::vector<std::shared_ptr<const Step>>;

/// A command buffer's steps as they are between two updates. Any number of replays may use it at once.
///
/// A replay usually plays a tape: the stream's bare operations, with each kernel's variant chosen beforehand. When the
/// variants want to time the launches, it goes step by step instead, as if each had been enqueued.
class Recording {
public:
    struct Tape {
        std::vector<Operation> operations;
        /// Null unless the device does them faster as a whole.
        std::unique_ptr<Batch> batch;
    };

    /// Every step must have its action. `earlier` is the recording that it replaces, if any.
    Recording(const Context& context, Device& device, Steps steps, Recording* earlier);

    [[nodiscard]] Device& device() const { return device_; }
    [[nodiscard]] const Steps& steps() const { return steps_; }
    /// Those of all the steps, without repeats. Empty if memory never moves.
    [[nodiscard]] std::span<const Use> uses() const { return uses_; }
    [[nodiscard]] bool hasTape() const { return hasTape_; }

    /// What the next replay should play, or null if it should go step by step.
    std::shared_ptr<const Tape> nextTape(Stream& stream);

private:
    void transcribe();

    Device& device_;
    const Steps steps_;
    std::vector<Use> uses_;
    bool hasTape_ = false;

    std::mutex mutex_;
    std::shared_ptr<const Tape> tape_;
    Steadiness steadiness_ = Steadiness::Settled;
    std::uint64_t replays_ = 0;
    std::uint64_t playsOfTape_ = 0;
};

class ReplayAction final : public Action {
public:
    explicit ReplayAction(std::shared_ptr<Recording> recording) : recording_(std::move(recording)) {}

    void start(Stream& stream) override;
    [[nodiscard]] bool mayBlock() const override { return !recording_->hasTape() || Action::mayBlock(); }
    void conclude() override;
    [[nodiscard]] std::span<const Use> uses() const override { return recording_->uses(); }

private:
    void issue(Stream& stream) override;
    void startEachStep(Stream& stream);

    std::shared_ptr<Recording> recording_;
    std::shared_ptr<const Recording::Tape> tape_;
    /// Those that were started one by one, and that the device has yet to finish.
    std::vector<std::unique_ptr<Action>> launches_;
};

} // namespace weft::core
