#include "core/lane.hpp"
#include "support/clock.hpp"
#include "support/newer_api.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace weft::core {
namespace {

/// How often the attendant completes commands that nobody waits for, and how many idle rounds it stays.
constexpr std::chrono::microseconds roundInterval(1000);
/// Rounds grow longer while one command runs on.
constexpr std::chrono::microseconds longestInterval(50'000);
constexpr int idleRounds = 100;
/// So many commands in a round are a burst. Its thread will soon wait for them, and completing them on another would
/// slow it, so they are left alone unless they grow too many.
constexpr std::uint64_t burstCommands = 32;
constexpr std::size_t longestBurst = 2000;

/// Commands go to the stream as soon as they are ready, without waiting for those before them to finish, and complete
/// later, when a fence behind them has been reached. Only a command whose event the application has gets a fence of its
/// own.
///
/// A command may follow one that another lane has issued, its leader. The device then keeps their order, and the leader
/// is completed first.
///
/// The enqueuing thread issues what cannot block. An attendant thread, which exists while the lane is in use, issues
/// the rest and completes commands; a thread that waits does both for itself.
class AsyncLane final : public Lane {
public:
    explicit AsyncLane(std::unique_ptr<Stream> stream) : Lane(std::move(stream)) {}

    bool assist(std::uint64_t ticket) override {
        drain(ticket, [](const Command&) { return true; });
        for (Patience patience(waitLimit); issued_.load() < ticket;)
            if (!patience.pause())
                return false;
        retire(ticket);
        return true;
    }

    void poll() override {
        for (Milestone next = milestoneFrom(0); next.fence; next = milestoneFrom(0)) {
            std::exception_ptr fault;
            try {
                if (!next.fence->reached())
                    return;
            } catch (...) {
                fault = std::current_exception();
            }
            if (!completeUpTo(next.ticket, fault, /*mayBlock=*/false))
                return;
        }
    }

    bool offerLead(std::uint64_t ticket) override {
        followed_.store(true, std::memory_order_relaxed);
        return leadAt(ticket) != nullptr;
    }

    void expedite() override {
        const std::scoped_lock lock(mutex_);
        urgent_ = true;
        wakeUp_.notify_one();
    }

private:
    struct InFlight {
        Ref<Command> command;
        std::shared_ptr<Fence> start = {};
        std::shared_ptr<Fence> end = {};
        /// Whether other lanes can follow `end`.
        bool leads = false;
        std::vector<Ref<Command>> leaders = {};
    };

    /// A fence, and the last command before it.
    struct Milestone {
        std::uint64_t ticket = 0;
        std::shared_ptr<Fence> fence;
    };

    void summon() override {
        drain(everything, [](const Command& next) { return !next.mayBlock(); });
    }

    void delegate() override {
        const std::scoped_lock lock(mutex_);
        delegated_ = true;
        startAttendant();
        wakeUp_.notify_one();
    }

    void issue(Ref<Command> command) noexcept override {
        InFlight entry{std::move(command)};
        Command& issued = *entry.command;
        try {
            followLeaders(entry);
            if (issued.timed())
                entry.start = stream().fence(true);
            issued.start(stream());
            if (issued.observed() || issued.timed()) {
                const bool timed = issued.timed() || followed_.load(std::memory_order_relaxed) ||
                                   issued.type() == CL_COMMAND_SEMAPHORE_SIGNAL_KHR;
                entry.end = stream().fence(timed);
                entry.leads = timed && !issued.failed();
            }
        } catch (...) {
            entry.start = nullptr;
            issued.recordFailure();
        }
        try {
            track(entry);
        } catch (...) {
            // With no memory to keep it in flight, it is seen through here.
            retire(issued.ticket() - 1);
            finish(entry, await(issued.ticket()));
            issued_.store(issued.ticket());
        }
    }

    static AsyncLane& laneOf(const Command& leader) { return static_cast<AsyncLane&>(*leader.lane()); }

    /// The fence by which to follow a command, if it has one and is still in flight.
    std::shared_ptr<Fence> leadAt(std::uint64_t ticket) {
        const std::scoped_lock lock(mutex_);
        const auto entry = entryFrom(ticket);
        return entry != inFlight_.end() && entry->command->ticket() == ticket && entry->leads ? entry->end : nullptr;
    }

    /// Only a command that offered its lead can be in another lane, and not be done, when its dependant is issued.
    void followLeaders(InFlight& entry) {
        for (const Ref<Event>& event : entry.command->prerequisites()) {
            Command* leader = event->command();
            if (event->done() || leader->lane() == this)
                continue;
            if (const std::shared_ptr<Fence> fence = laneOf(*leader).leadAt(leader->ticket()))
                stream().follow(fence);
            entry.leaders.emplace_back(leader);
        }
    }

    /// Moves from `entry` only if it succeeds.
    void track(InFlight& entry) {
        const std::scoped_lock lock(mutex_);
        inFlight_.push_back(std::move(entry));
        issued_.store(inFlight_.back().command->ticket());
        if (urgent_)
            wakeUp_.notify_one();
        startAttendant();
    }

    void startAttendant() {
        if (attended_)
            return;
        try {
            startThread("weft-attendant", [this, self = shared_from_this()] { attend(); });
            attended_ = true;
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): waiting threads still do the work
        }
    }

    void attend() {
        std::unique_lock lock(mutex_);
        auto interval = roundInterval;
        for (int idle = 0; idle < idleRounds; idle = delegated_ || !inFlight_.empty() ? 0 : idle + 1) {
            const std::uint64_t before = issued_.load();
            wakeUp_.wait_for(lock, interval, [&] { return delegated_ || (urgent_ && !inFlight_.empty()); });
            const bool delegated = std::exchange(delegated_, false);
            const bool urgent = urgent_;
            const std::uint64_t oldest = inFlight_.empty() ? 0 : inFlight_.front().command->ticket();
            const bool burst = issued_.load() - before >= burstCommands && inFlight_.size() < longestBurst;
            lock.unlock();
            if (delegated)
                drain(everything, [](const Command&) { return true; });
            if (urgent)
                retireEach();
            else if (oldest != 0 && !burst)
                glance();
            interval =
                burst || oldest == 0 || completed(oldest) ? roundInterval : std::min(interval * 5 / 4, longestInterval);
            lock.lock();
            urgent_ = urgent_ && !completed(lastTicket());
        }
        attended_ = false;
    }

    /// Fence by fence, so that each event completes when its command does.
    void retireEach() {
        for (const std::uint64_t last = issued_.load(); !completed(last) && !needed();) {
            const Milestone next = milestoneFrom(0);
            retire(next.fence ? next.ticket : last);
        }
    }

    /// Completes what is done without waiting for more, and leaves a fence for the next round to look at.
    void glance() {
        poll();
        const std::uint64_t last = issued_.load();
        if (completed(last) || milestoneFrom(0).fence)
            return;
        try {
            std::shared_ptr<Fence> fence = stream().fence(false);
            const std::scoped_lock lock(mutex_);
            if (const auto entry = entryFrom(last);
                entry != inFlight_.end() && entry->command->ticket() == last && !entry->end)
                entry->end = std::move(fence);
        } catch (...) {
            retire(last);
        }
    }

    std::deque<InFlight>::iterator entryFrom(std::uint64_t ticket) {
        return std::ranges::lower_bound(inFlight_, ticket, {},
                                        [](const InFlight& entry) { return entry.command->ticket(); });
    }

    bool needed() {
        const std::scoped_lock lock(mutex_);
        return delegated_;
    }

    /// The first fence at or after `ticket`, if there is one.
    Milestone milestoneFrom(std::uint64_t ticket) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::find_if(entryFrom(ticket), inFlight_.end(),
                                        [](const InFlight& entry) { return entry.end != nullptr; });
        return found == inFlight_.end() ? Milestone{} : Milestone{found->command->ticket(), found->end};
    }

    /// Waits until the device has done a command that was issued. Returns the device's fault, if it has one.
    std::exception_ptr await(std::uint64_t ticket) noexcept {
        try {
            const Milestone next = milestoneFrom(ticket);
            if (!completed(ticket))
                (next.fence ? next.fence : stream().fence(false))->wait();
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    /// Waits for an issued command, and completes it and all before it.
    void retire(std::uint64_t ticket) {
        if (!completed(ticket))
            completeUpTo(ticket, await(ticket), /*mayBlock=*/true);
    }

    /// Completes commands that the device has done, or will never do. False if they had to be left to someone else.
    bool completeUpTo(std::uint64_t ticket, const std::exception_ptr& fault, bool mayBlock) {
        while (!completed(ticket)) {
            std::unique_lock completing =
                mayBlock ? std::unique_lock(completionMutex_) : std::unique_lock(completionMutex_, std::try_to_lock);
            // A callback that waits for its own queue must not complete later commands ahead of its own.
            if (!completing || std::exchange(inCompletion_, true))
                return false;
            Ref<Command> leader;
            while (!completed(ticket) && !leader)
                leader = completeFirst(fault);
            inCompletion_ = false;
            // The leader's lane may in turn be following this one.
            completing.unlock();
            if (leader && !laneOf(*leader).completeUpTo(leader->ticket(), fault, mayBlock))
                return false;
        }
        return true;
    }

    /// Or else gives a leader that must be completed before it.
    Ref<Command> completeFirst(const std::exception_ptr& fault) {
        std::unique_lock lock(mutex_);
        for (const Ref<Command>& leader : inFlight_.front().leaders)
            if (!leader->done())
                return leader;
        const InFlight entry = std::move(inFlight_.front());
        inFlight_.pop_front();
        lock.unlock();
        finish(entry, fault);
        return nullptr;
    }

    void finish(const InFlight& entry, const std::exception_ptr& fault) noexcept {
        try {
            // A command that ended before the fault is sound.
            if (fault && !(entry.end && entry.end->reached()))
                std::rethrow_exception(fault);
            if (entry.start && entry.end)
                entry.command->setDeviceTimes(entry.start->time(), entry.end->time());
        } catch (...) {
            entry.command->recordFailure();
        }
        complete(*entry.command);
    }

    std::mutex mutex_;
    std::condition_variable wakeUp_;
    std::deque<InFlight> inFlight_;
    std::atomic<std::uint64_t> issued_ = 0;
    bool attended_ = false;
    bool delegated_ = false;
    bool urgent_ = false;
    /// Only timed fences can be followed, but the others are cheaper to watch, so they serve until a lane asks.
    std::atomic<bool> followed_ = false;

    /// Commands complete in order, whichever threads wait for them.
    std::recursive_mutex completionMutex_;
    bool inCompletion_ = false;
};

} // namespace

std::shared_ptr<Lane> makeAsyncLane(std::unique_ptr<Stream> stream) {
    return std::make_shared<AsyncLane>(std::move(stream));
}

} // namespace weft::core
