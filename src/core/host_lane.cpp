#include "core/lane.hpp"
#include "support/fork.hpp"

namespace weft::core {
namespace {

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

    void run() noexcept override {
        posted_.store(false);
        // A thread that waits is awake and has a core, so it takes over. One command is done regardless, for progress.
        bool first = true;
        drain(everything, [&](const Command&) {
            return std::exchange(first, false) ||
                   (waiters_.load(std::memory_order_relaxed) == 0 && !ForkGuard::awaited());
        });
    }

private:
    void issue(Ref<Command> command) noexcept override {
        command->start(stream());
        complete(*command);
    }

    void summon() override { delegate(); }

    void delegate() override {
        if (posted_.exchange(true))
            pool_.rouse();
        else
            pool_.post({shared_from_this(), this});
    }

    ThreadPool& pool_ = ThreadPool::instance();
    alignas(64) std::atomic<bool> posted_ = false;
    alignas(64) std::atomic<int> waiters_ = 0;
};

} // namespace

std::shared_ptr<Lane> makeHostLane(std::unique_ptr<Stream> stream) {
    return std::make_shared<HostLane>(std::move(stream));
}

} // namespace weft::core
