#pragma once

#include "core/command.hpp"
#include "core/thread_pool.hpp"
#include "support/threads.hpp"

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <thread>

namespace weft::core {

/// Feeds commands to one stream, in the order in which they were pushed; a command that is not ready holds up those
/// behind it. It has no thread of its own: whichever thread claims the lane drains it.
class Lane : public std::enable_shared_from_this<Lane> {
public:
    /// How long a waiting thread polls before it sleeps, in nanoseconds.
    static constexpr std::uint64_t waitLimit = 100'000;

    static std::shared_ptr<Lane> create(Device& device);

    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    virtual ~Lane() = default;

    /// `callerWaits` promises a call to assist(), so that no other thread need be found.
    void push(Ref<Command> command, bool callerWaits);
    /// One of its commands has become ready.
    void poke();

    /// The ticket of the last command pushed. Tickets count from one.
    [[nodiscard]] std::uint64_t lastTicket() const { return pushed_.load(std::memory_order_acquire); }
    [[nodiscard]] std::uint64_t backlog() const { return lastTicket() - ended_.load(std::memory_order_relaxed); }
    /// Whether all the commands before `ticket` are complete.
    [[nodiscard]] bool isNext(std::uint64_t ticket) const { return completed(ticket - 1); }

    /// Lends this thread until the command with `ticket` is complete. It never starts a later one, which might be
    /// waiting for this very thread. False if there is nothing more to do here but sleep.
    virtual bool assist(std::uint64_t ticket) = 0;
    /// Completes what the device has finished, without blocking.
    virtual void poll() = 0;
    /// Someone waits to be told about the commands pushed so far.
    virtual void expedite() {}
    /// Whether the device's other lanes can follow the command with `ticket` without a round trip through the host.
    virtual bool offerLead(std::uint64_t /*ticket*/) { return false; }

protected:
    static constexpr std::uint64_t everything = std::numeric_limits<std::uint64_t>::max();

    explicit Lane(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

    /// Issues ready commands up to `ticket`, for as long as `proceed` agrees. If another thread has the lane, it leaves
    /// them to that one. A ready command that is left over is delegated.
    void drain(std::uint64_t ticket, FunctionRef<bool(const Command&)> proceed);
    virtual void issue(Ref<Command> command) noexcept = 0;
    void complete(Command& command) noexcept;

    /// There may be ready commands, and no thread has the lane.
    virtual void summon() = 0;
    /// Has a background thread drain the lane.
    virtual void delegate() = 0;

    [[nodiscard]] Stream& stream() const { return *stream_; }
    [[nodiscard]] bool completed(std::uint64_t ticket) const {
        return completed_.load(std::memory_order_acquire) >= ticket;
    }
    /// The thread that has the lane, if any.
    [[nodiscard]] std::thread::id claimant() const { return claimant_.load(std::memory_order_relaxed); }
    /// Whether the next command is known not to be ready.
    [[nodiscard]] bool stalled() const { return stalled_.load(std::memory_order_relaxed); }

private:
    std::unique_ptr<Stream> stream_;

    alignas(64) SpinLock lock_;
    CommandList incoming_;
    std::atomic<std::uint64_t> pushed_ = 0;
    std::atomic<std::thread::id> claimant_;
    std::atomic<bool> stalled_ = false;

    /// The claimant's alone, so that it takes the lock once for a whole batch.
    alignas(64) CommandList taken_;
    std::atomic<std::uint64_t> ended_ = 0;
    /// As ended_, but counted after a command's callbacks have returned.
    std::atomic<std::uint64_t> completed_ = 0;
};

/// For a device in the host's memory, whose stream works on the calling thread.
std::shared_ptr<Lane> makeHostLane(std::unique_ptr<Stream> stream);
/// For a device that works on its own, and tells of its progress through fences.
std::shared_ptr<Lane> makeAsyncLane(std::unique_ptr<Stream> stream);

} // namespace weft::core
