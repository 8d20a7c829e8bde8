#include "core/recording.hpp"

#include "core/launch_action.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace weft::core {
namespace {

/// While kernels are warming up, one replay in this many is timed.
constexpr std::uint64_t samplingPeriod = 8;

const Code* codeOf(const Operation& operation) {
    const auto* dispatch = std::get_if<Dispatch>(&operation);
    return dispatch ? dispatch->code : nullptr;
}

std::vector<Use> distinctUses(const Steps& steps) {
    std::vector<Use> uses;
    std::set<std::tuple<const Storage*, std::size_t, std::size_t, const Device*, Access>> seen;
    for (const auto& step : steps)
        for (const Use& use : step->action->uses())
            if (seen.emplace(&use.memory->storage(), use.range.begin, use.range.end, use.device, use.access).second)
                uses.push_back(use);
    return uses;
}

} // namespace

Step::Step(Device& device, Ref<Kernel> launched, const Range& items) : kernel(std::move(launched)), range(items) {
    if (std::ranges::all_of(kernel->arguments(), &Kernel::Argument::set)) {
        action = std::make_unique<LaunchAction>(device, *kernel, range);
        return;
    }
    for (const Kernel::Argument& argument : kernel->arguments()) {
        require(!argument.memory || !argument.memory->destroyed(), CL_INVALID_KERNEL_ARGS,
                "an argument of {} has been released", kernel->info().name);
        arguments.emplace_back(argument.memory);
    }
}

Recording::Recording(const Context& context, Device& device, Steps steps, Recording* earlier)
    : device_(device), steps_(std::move(steps)) {
    if (context.discreteDevice())
        uses_ = distinctUses(steps_);
    if (earlier) {
        const std::scoped_lock lock(earlier->mutex_);
        replays_ = earlier->replays_;
    }
    transcribe();
    // A tape's memory is brought to the device all at once, so it must not be wanted elsewhere in between.
    hasTape_ = steadiness_ != Steadiness::Never &&
               std::ranges::all_of(uses_, [&](const Use& use) { return use.device == &device; });
}

void Recording::transcribe() {
    std::vector<Operation> operations;
    operations.reserve(steps_.size());
    Steadiness worst = Steadiness::Settled;
    for (const auto& step : steps_)
        worst = std::max(worst, step->action->transcribe(operations));
    if (!tape_ || !std::ranges::equal(operations, tape_->operations, {}, codeOf, codeOf)) {
        tape_ = std::make_shared<Tape>(Tape{std::move(operations), nullptr});
        playsOfTape_ = 0;
    }
    steadiness_ = worst;
}

std::shared_ptr<const Recording::Tape> Recording::nextTape(Stream& stream) {
    if (!hasTape_)
        return nullptr;
    const std::scoped_lock lock(mutex_);
    const bool sampled = ++replays_ % samplingPeriod == 0;
    if (steadiness_ == Steadiness::Watched || (steadiness_ == Steadiness::Warming && sampled))
        transcribe();
    if (steadiness_ >= Steadiness::Watched || (steadiness_ == Steadiness::Warming && sampled))
        return nullptr;
    // Preparing costs more than one play saves, and a buffer may be updated before every replay.
    if (++playsOfTape_ == 2)
        if (auto batch = stream.prepare(tape_->operations))
            tape_ = std::make_shared<Tape>(Tape{tape_->operations, std::move(batch)});
    return tape_;
}

void ReplayAction::start(Stream& stream) {
    tape_ = recording_->nextTape(stream);
    if (tape_)
        Action::start(stream);
    else
        startEachStep(stream);
}

void ReplayAction::issue(Stream& stream) {
    if (tape_->batch)
        return tape_->batch->issue(stream);
    for (const Operation& operation : tape_->operations)
        stream.issue(operation);
}

void ReplayAction::startEachStep(Stream& stream) {
    Device& device = recording_->device();
    for (const auto& step : recording_->steps()) {
        if (!step->kernel) {
            step->action->start(stream);
        } else if (device.sharesHostMemory()) {
            LaunchAction launch(device, *step->kernel, step->range);
            launch.start(stream);
            launch.conclude();
        } else {
            launches_.emplace_back(std::make_unique<LaunchAction>(device, *step->kernel, step->range))->start(stream);
        }
    }
}

void ReplayAction::conclude() {
    for (const auto& launch : launches_)
        launch->conclude();
}

} // namespace weft::core
