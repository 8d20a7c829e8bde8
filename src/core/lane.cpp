#include "core/lane.hpp"

#include <mutex>

namespace weft::core {

std::shared_ptr<Lane> Lane::create(Device& device) {
    return (device.sharesHostMemory() ? makeHostLane : makeAsyncLane)(device.createStream());
}

void Lane::push(Ref<Command> command, bool callerWaits) {
    std::unique_lock lock(lock_);
    command->ticket_ = pushed_.load(std::memory_order_relaxed) + 1;
    command->lane_.store(this, std::memory_order_release);
    pushed_.store(command->ticket_, std::memory_order_release);
    incoming_.push(std::move(command));
    const bool unattended = claimant() == std::thread::id() && !stalled();
    lock.unlock();
    if (unattended && !callerWaits)
        summon();
}

void Lane::poke() {
    std::unique_lock lock(lock_);
    stalled_.store(false, std::memory_order_relaxed);
    const bool unattended = claimant() == std::thread::id();
    lock.unlock();
    if (unattended)
        summon();
}

void Lane::drain(std::uint64_t ticket, FunctionRef<bool(const Command&)> proceed) {
    std::unique_lock lock(lock_);
    if (claimant() != std::thread::id())
        return;
    claimant_.store(std::this_thread::get_id(), std::memory_order_relaxed);

    // The last look at the next command is taken under the lock, so that a push() or poke() cannot slip past.
    const auto due = [&](const Command* next) { return next && next->ticket() <= ticket && next->ready(); };
    bool willing = true;
    for (taken_.append(incoming_); willing && due(taken_.front()); taken_.append(incoming_)) {
        lock.unlock();
        while (due(taken_.front()) && (willing = proceed(*taken_.front())))
            issue(taken_.pop());
        lock.lock();
    }

    const Command* next = taken_.front();
    const bool leftOver = next && next->ready();
    stalled_.store(next && !leftOver, std::memory_order_relaxed);
    claimant_.store({}, std::memory_order_relaxed);
    lock.unlock();
    if (leftOver)
        delegate();
}

void Lane::complete(Command& command) noexcept {
    ended_.store(command.ticket(), std::memory_order_relaxed);
    command.complete();
    completed_.store(command.ticket(), std::memory_order_release);
}

} // namespace weft::core
