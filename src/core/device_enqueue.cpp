// Kernels append commands to a WeftDeviceQueue. The host runs those that are ready in waves, and between two waves,
// when no kernel runs, it takes in the new commands and settles the events. So none of this needs a lock.
#include "core/device_enqueue.hpp"

#include "builtins/enqueue/abi.h"
#include "core/features.hpp"
#include "core/parallel.hpp"
#include "core/queue.hpp"
#include "core/range.hpp"
#include "support/arithmetic.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

namespace weft::core {
namespace {

/// A wave ends at either of these, so that what its own kernels enqueue fits the queue.
constexpr std::size_t waveCommands = 4096;
constexpr std::size_t waveItems = std::size_t{64} << 10;

template <typename T>
T& at(Address address) {
    return *reinterpret_cast<T*>(pointerTo(address));
}

class LaunchBlock {
public:
    /// Makes it that many zeros.
    std::span<std::byte> reset(std::size_t bytes) {
        lines_.assign(divideUp(bytes, sizeof(Line)), {});
        size_ = bytes;
        return this->bytes();
    }
    std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(lines_)).first(size_); }
    WeftLaunch& header() { return *reinterpret_cast<WeftLaunch*>(lines_.data()); }

private:
    struct alignas(baseAlignment) Line {
        std::array<std::byte, baseAlignment> bytes;
    };

    std::vector<Line> lines_;
    std::size_t size_ = 0;
};

/// A launch or a marker, from when it is enqueued until it and all its children have ended.
struct Member {
    Member* parent = nullptr;
    WeftDeviceEvent* event = nullptr;
    /// The index of its block, or -1 for a marker.
    int block = -1;
    Range range;
    LaunchBlock arguments;
    /// The events that it still waits for.
    unsigned waits = 0;
    /// Itself, and its children.
    std::size_t unfinished = 1;
    cl_int status = CL_COMPLETE;
    std::uint64_t started = 0;
};

Range rangeOf(const WeftRange& given, const compiler::KernelInfo& kernel, const DeviceInfo& device) {
    Range range;
    range.dimensions = given.dimensions;
    std::copy_n(given.offset, given.dimensions, range.offset.begin());
    std::copy_n(given.global_size, given.dimensions, range.global.begin());
    if (given.local_size[0] != 0)
        std::copy_n(given.local_size, given.dimensions, range.local.begin());
    else
        range.local = chooseLocalSize(kernel, device, range.global);
    return range;
}

void launch(Stream& stream, Variants& variants, const compiler::Launch& part) {
    const Variants::Choice choice = variants.select(part);
    const std::uint64_t start = choice.timed ? nanoseconds() : 0;
    stream.launch(*choice.code, part);
    if (choice.timed)
        variants.report(*choice.code, part, std::chrono::nanoseconds(nanoseconds() - start));
}

} // namespace

/// One run of a parent kernel and its descendants.
class ParentKernel::Family {
public:
    explicit Family(const ParentKernel& parent)
        : parent_(parent), device_(parent.device_), blocks_(parent.entry_.program->executable().blocks()),
          variants_(blocks_.size()), memory_(device_.heap().allocate(sizeof(WeftDeviceQueue) + deviceQueueBytes +
                                                                     maxDeviceEvents * sizeof(WeftDeviceEvent))),
          queue_(at<WeftDeviceQueue>(memory_.address())) {
        queue_ = {};
        queue_.capacity = deviceQueueBytes;
        queue_.events = addressOf(&queue_ + 1) + deviceQueueBytes;
        queue_.max_events = maxDeviceEvents;
        queue_.default_queue = parent.defaultQueue_;
        queue_.max_group_size = device_.info().maxGroupSize;
        queue_.group_multiple = preferredGroupMultiple;
        queue_.sub_group_width = device_.backend().subGroupWidth();
        queue_.local_bytes = device_.info().localBytes;
        queue_.uniform_groups = parent.entry_.info->requiresUniformGroups ? 1 : 0;
        queue_.detailed_errors = parent.detailedErrors_ ? 1 : 0;
    }

    void run(Stream& stream, std::span<const compiler::Launch> parts) {
        for (compiler::Launch part : parts) {
            std::ranges::copy(part.block, root_.arguments.reset(part.block.size()).begin());
            introduce(root_, *parent_.entry_.info);
            part.block = root_.arguments.bytes();
            launch(stream, *parent_.entry_.variants, part);
        }
        for (wave_ = {&root_}; !wave_.empty(); runWave(stream)) {
            takeCommands();
            for (Address next = std::exchange(queue_.signalled, 0); next != 0;) {
                auto& event = at<WeftDeviceEvent>(next);
                next = event.next_signalled;
                wakeWaiters(event);
            }
            ended_.insert(ended_.end(), wave_.begin(), wave_.end());
            settle();
            for (Address next = std::exchange(queue_.released, 0); next != 0;)
                recycle(at<WeftDeviceEvent>(std::exchange(next, at<WeftDeviceEvent>(next).next_unused)));
            chooseWave();
        }
        require(root_.unfinished == 0, CL_OUT_OF_RESOURCES,
                "a command that it enqueued waits for a user event that no kernel has set");
        require(root_.status == CL_COMPLETE, root_.status,
                "a command that it enqueued waited for a user event that was set to the error {}", root_.status);
    }

private:
    /// Lets a launch enqueue in its own name.
    void introduce(Member& member, const compiler::KernelInfo& kernel) {
        if (kernel.enqueuerOffset != 0)
            at<WeftEnqueuer>(addressOf(member.arguments.bytes().data()) +
                             kernel.enqueuerOffset) = {.queue = addressOf(&queue_), .command = addressOf(&member)};
    }

    void takeCommands() {
        const Address first = addressOf(&queue_ + 1);
        const Address end = first + (queue_.used <= queue_.capacity ? queue_.used : queue_.full_at);
        for (Address next = first; next < end; next += at<WeftDeviceCommand>(next).bytes)
            take(at<WeftDeviceCommand>(next));
        queue_.used = 0;
    }

    void take(const WeftDeviceCommand& command) {
        if (spare_.empty())
            spare_.push_back(&members_.emplace_back());
        Member& member = *spare_.back();
        spare_.pop_back();
        member.parent = &at<Member>(command.parent);
        member.event = command.event != 0 ? &at<WeftDeviceEvent>(command.event) : nullptr;
        member.block = command.block;
        member.waits = command.waits + 1;
        member.unfinished = 1;
        member.status = CL_COMPLETE;
        member.started = 0;
        ++member.parent->unfinished;

        const std::span waitList(&at<const Address>(addressOf(&command + 1)), command.waits);
        if (command.block >= 0)
            bind(member, command, waitList.data() + waitList.size());
        for (const Address address : waitList) {
            if (auto& event = at<WeftDeviceEvent>(address); event.status > CL_COMPLETE)
                waiters_[&event].push_back(&member);
            else
                inform(member, event);
        }
        countDown(member);
    }

    /// Fills in the launch block, but for its geometry. `rest` has the sizes of the local arguments, then the literal.
    void bind(Member& member, const WeftDeviceCommand& command, const WeftU64* rest) {
        const compiler::KernelInfo& kernel = blocks_[command.block];
        if (!variants_[command.block])
            variants_[command.block] = &parent_.entry_.program->variants(kernel);
        member.range = rangeOf(command.range, kernel, device_.info());
        const std::span<std::byte> block = member.arguments.reset(kernel.blockBytes + command.literal_bytes);
        std::size_t localBytes = kernel.localBytes;
        for (const compiler::ArgumentInfo& argument : kernel.arguments) {
            const ByteRange place = appendLocal(localBytes, *rest++);
            at<WeftU32>(addressOf(&block[argument.offset])) = place.begin;
            localBytes = place.end;
        }
        require(localBytes <= device_.info().localBytes, CL_OUT_OF_RESOURCES,
                "a block that it enqueued needs {} bytes of local memory, and the device has {}", localBytes,
                device_.info().localBytes);
        member.arguments.header().local_bytes = localBytes;
        std::memcpy(block.data() + kernel.blockBytes, rest, command.literal_bytes);
        introduce(member, kernel);
    }

    /// An event that `member` waits for has ended.
    void inform(Member& member, WeftDeviceEvent& event) {
        member.status = std::min(member.status, event.status);
        release(event);
        countDown(member);
    }

    void countDown(Member& member) {
        if (--member.waits == 0)
            (member.block >= 0 && member.status == CL_COMPLETE ? ready_ : ended_).push_back(&member);
    }

    void wakeWaiters(WeftDeviceEvent& event) {
        if (const auto waiting = waiters_.extract(&event))
            for (Member* member : waiting.mapped())
                inform(*member, event);
    }

    /// Passes each end on to the parent and the waiters. It is a loop, since chains of either may be long.
    void settle() {
        while (!ended_.empty()) {
            Member& member = *ended_.back();
            ended_.pop_back();
            if (--member.unfinished != 0 || &member == &root_)
                continue;
            if (member.event)
                finish(*member.event, member);
            member.parent->status = std::min(member.parent->status, member.status);
            ended_.push_back(member.parent);
            spare_.push_back(&member);
        }
    }

    void finish(WeftDeviceEvent& event, const Member& member) {
        event.status = member.status;
        event.times[1] = member.started != 0 ? std::max(nanoseconds() - member.started, event.times[0]) : 0;
        if (event.times_wanted != 0)
            std::memcpy(pointerTo(event.times_wanted), event.times, sizeof event.times);
        wakeWaiters(event);
        release(event);
    }

    void release(WeftDeviceEvent& event) {
        if (--event.references == 0)
            recycle(event);
    }

    void recycle(WeftDeviceEvent& event) { event.next_unused = std::exchange(queue_.unused, addressOf(&event)); }

    /// The newest commands go first, so that a tree of launches is never held whole.
    void chooseWave() {
        auto first = ready_.end();
        for (std::size_t items = 0, count = 0; first != ready_.begin() && count < waveCommands; ++count, --first) {
            const Member& member = *first[-1];
            const auto [x, y, z] = member.range.global;
            items = cappedSum(items, blocks_[member.block].enqueuerOffset != 0 ? x * y * z : 0);
            if (count != 0 && items > waveItems)
                break;
        }
        wave_.assign(first, ready_.end());
        ready_.erase(first, ready_.end());
    }

    void runWave(Stream& stream) {
        if (wave_.size() == 1)
            runMember(stream, *wave_.front());
        else if (!wave_.empty())
            parallelFor(wave_.size(), device_.info().computeUnits, [&](std::uint64_t begin, std::uint64_t end) {
                const std::unique_ptr<Stream> own = device_.createStream();
                for (Member* member : std::span(wave_).subspan(begin, end - begin))
                    runMember(*own, *member);
            });
    }

    void runMember(Stream& stream, Member& member) {
        if (member.event)
            member.started = nanoseconds();
        WeftLaunch& header = member.arguments.header();
        const WeftU32 localBytes = header.local_bytes;
        forEachPart(member.range, device_.info(), [&](const WeftLaunch& geometry) {
            header = geometry;
            header.local_bytes = localBytes;
            header.globals = root_.arguments.header().globals;
            header.printf_buffer = root_.arguments.header().printf_buffer;
            launch(stream, *variants_[member.block], {.block = member.arguments.bytes()});
        });
        if (member.event)
            member.event->times[0] = nanoseconds() - member.started;
    }

    const ParentKernel& parent_;
    Device& device_;
    std::span<const compiler::KernelInfo> blocks_;
    std::vector<Variants*> variants_;
    Allocation memory_;
    WeftDeviceQueue& queue_;

    /// A block may have captured an image, which is an address in this one's launch block.
    Member root_;
    std::deque<Member> members_;
    std::vector<Member*> spare_;
    std::unordered_map<WeftDeviceEvent*, std::vector<Member*>> waiters_;
    std::vector<Member*> ready_;
    std::vector<Member*> wave_;
    /// One entry for each count that a member's `unfinished` is to lose.
    std::vector<Member*> ended_;
};

ParentKernel::ParentKernel(Device& device, const Kernel& kernel)
    : device_(device), entry_(kernel.on(device)),
      detailedErrors_((" " + kernel.program().buildOn(device)->options + " ").find(" -g ") != std::string::npos) {
    if (const Ref<Queue> queue = kernel.context().defaultDeviceQueue(device))
        defaultQueue_ = addressOf(queue->handle());
}

void ParentKernel::run(Stream& stream, std::span<const compiler::Launch> parts) const {
    if (!parts.empty())
        Family(*this).run(stream, parts);
}

} // namespace weft::core
