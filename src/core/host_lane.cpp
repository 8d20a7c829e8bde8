#include "core/lane.hpp"
#include "support/fork.hpp"

#include <algorithm>

namespace weft::core {
namespace {

// In nanoseconds.
constexpr std::uint64_t burstSpacing = 1'500;
constexpr std::uint64_t burstLimit = 1'000'000;

/// A worker of the pool drains it, or a thread that waits for one of its commands. A thread that only enqueues or
/// flushes never does, as a kernel may be waiting for that thread.
class HostLane final : public Lane, public Task {
public:
    explicit HostLane(std::unique_ptr<Stream> stream) : Lane(std::move(stream)) {}

    bool assist(std::uint64_t ticket) override {
        const auto drainUpToTicket = [&] { drain(ticket, [](const Command&) { return true; }); };
        if (!completed(ticket))
            drainUpToTicket();
        if (completed(ticket))
            return true;

        waiters_.fetch_add(1);
        for (Patience patience(waitLimit); !completed(ticket) && patience.pause();) {
            const std::thread::id leader = claimant();
            if (leader == std::thread::id()) {
                if (!stalled())
                    drainUpToTicket();
            } else if (pool_.help(leader, [&] { return claimant() == leader && !completed(ticket); })) {
                patience.restart();
            }
        }
        waiters_.fetch_sub(1);
        return completed(ticket);
    }

    void poll() override { pool_.rouse(); }

    bool run() noexcept override {
        if (inBurst())
            return true;
        posted_.store(false);
        // A thread that waits is awake and has a core, so it takes over. One command is done regardless, for progress.
        bool first = true;
        // Chasing the newest commands would take cache lines from the thread that enqueues them.
        drain(lastTicket(), [&](const Command&) {
            return std::exchange(first, false) ||
                   (waiters_.load(std::memory_order_relaxed) == 0 && !ForkGuard::awaited());
        });
        return false;
    }

private:
    /// Whether commands are pouring in faster than they could be handed to another core. Such a burst usually ends in a
    /// wait, and the waiting thread then has them all in its own cache. Staying away costs at most the burst's length.
    bool inBurst() {
        const std::uint64_t now = nanoseconds();
        const std::uint64_t pushed = lastTicket();
        const std::uint64_t arrivals = pushed - std::exchange(seenTicket_, pushed);
        const std::uint64_t elapsed = now - std::exchange(seenAt_, now);
        // After a pause the rate is unknown, and a few arrivals earn a second look.
        const bool pouring = arrivals * burstSpacing > std::min(elapsed, 4 * burstSpacing);
        if (!pouring || backlog() <= 1 || burstStart_ == 0)
            burstStart_ = pouring ? now : 0;
        if (pouring && now - burstStart_ < burstLimit)
            return true;
        burstStart_ = 0;
        return false;
    }

    void issue(Ref<Command> command) noexcept override {
        command->start(stream());
        complete(*command);
    }

    void summon() override { delegate(); }

    void delegate() override {
        if (posted_.exchange(true))
            pool_.rouse();
        else
            pool_.post({weak_from_this().lock(), this});
    }

    ThreadPool& pool_ = ThreadPool::instance();
    alignas(64) std::atomic<bool> posted_ = false;
    alignas(64) std::atomic<int> waiters_ = 0;
    /// Only for the worker that holds the posted task.
    alignas(64) std::uint64_t seenTicket_ = 0;
    std::uint64_t seenAt_ = 0;
    std::uint64_t burstStart_ = 0;
};

} // namespace

std::shared_ptr<Lane> makeHostLane(std::unique_ptr<Stream> stream) {
    return std::make_shared<HostLane>(std::move(stream));
}

} // namespace weft::core
