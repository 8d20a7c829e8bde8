#include "core/thread_pool.hpp"

#include "support/fork.hpp"
#include "support/machine.hpp"
#include "support/placement.hpp"
#include "support/sleeper.hpp"

#include <algorithm>

namespace weft::core {
namespace {

constexpr std::int32_t helperMask = 0x7fff;
constexpr std::int32_t leaderAsleep = 0x8000;
constexpr std::int32_t onePlace = 0x10000;

// In nanoseconds. A worker joins an offer that it sees twice running, so work shorter than one interval stays whole.
constexpr std::uint64_t offerInterval = 500;
constexpr std::uint64_t taskInterval = 5'000;
constexpr std::uint64_t longestIdleYield = 10'000;
constexpr std::uint64_t pollLimit = 300'000;

Placement placement;

/// At least two, so that one kernel that waits for the host cannot stall every other queue.
int workerCount(int threads) {
    return std::max(threads, 2);
}

} // namespace

struct ThreadPool::Glance {
    std::array<std::uint32_t, maxOffers> serials{};
    std::uint64_t offersAt = 0;
    std::uint64_t tasksAt = 0;
};

ThreadPool& ThreadPool::instance() {
    // Never destroyed, since workers may still run while the process exits.
    static auto* const pool = new ThreadPool;
    return *pool;
}

ThreadPool::ThreadPool() : threads_(static_cast<int>(usableThreads())), resting_(workerCount(threads_)) {
    sleepers_.reserve(resting_);
    onFork(
        [this] {
            restMutex_.lock();
            taskLock_.lock();
        },
        [this](bool inChild) { afterFork(inChild); });
}

void ThreadPool::post(std::shared_ptr<Task> task) noexcept {
    {
        const std::scoped_lock lock(taskLock_);
        *endOfTasks_ = std::move(task);
        endOfTasks_ = &(*endOfTasks_)->next_;
        postedTasks_.fetch_add(1);
    }
    rouse();
}

ThreadPool::Offer* ThreadPool::claimOffer() {
    for (std::size_t index = 0; index < maxOffers; ++index) {
        std::thread::id nobody;
        if (!offers_[index].leader.compare_exchange_strong(nobody, std::this_thread::get_id()))
            continue;
        for (std::size_t inUse = offersInUse_.load(); inUse <= index;)
            offersInUse_.compare_exchange_weak(inUse, index + 1);
        return &offers_[index];
    }
    return nullptr;
}

void ThreadPool::share(FunctionRef<void()> work, unsigned helpers) {
    Offer* offer = claimOffer();
    if (!offer) {
        work();
        return;
    }
    offer->work = &work;
    offer->leadersCpu.store(sched_getcpu(), std::memory_order_relaxed);
    offer->serial.store(offer->serial.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    offer->state.store(static_cast<std::int32_t>(helpers) * onePlace);
    // The first helper to arrive wakes the others, so short work costs one wake-up at most.
    if (pollers_.load() == 0)
        wake(1);

    work();

    std::int32_t state = offer->state.fetch_and(helperMask) & helperMask;
    for (Patience patience(pollLimit); (state & helperMask) != 0; state = offer->state.load())
        if (!patience.pause())
            if (state = offer->state.fetch_or(leaderAsleep) | leaderAsleep; (state & helperMask) != 0)
                sleepOn(offer->state, state);
    offer->leader.store({}, std::memory_order_release);
}

bool ThreadPool::takePlace(Offer& offer) {
    for (std::int32_t state = offer.state.load(std::memory_order_relaxed); state >= onePlace;)
        if (offer.state.compare_exchange_weak(state, state - onePlace + 1))
            return true;
    return false;
}

void ThreadPool::leave(Offer& offer, bool exhausted) {
    if (exhausted)
        offer.state.fetch_and(helperMask | leaderAsleep);
    if (offer.state.fetch_sub(1) == leaderAsleep + 1)
        wakeOn(offer.state);
}

bool ThreadPool::help(std::thread::id leader, FunctionRef<bool()> wanted) {
    for (std::size_t index = 0; index < offersInUse_.load(); ++index) {
        Offer& offer = offers_[index];
        // On the leader's own CPU, this thread would only keep out a worker that has another.
        if (offer.leader.load() != leader || offer.leadersCpu.load(std::memory_order_relaxed) == sched_getcpu() ||
            !takePlace(offer))
            continue;
        const bool helps = offer.leader.load() == leader && wanted();
        if (helps)
            (*offer.work)();
        leave(offer, helps);
        return helps;
    }
    return false;
}

void ThreadPool::work() {
    Glance glance;
    for (Patience patience(pollLimit);;) {
        if (poll(glance))
            patience.restart();
        // Leave a core to the application's own thread: the worker that is in its way is the one to go.
        const bool crowded = pollers_.load(std::memory_order_relaxed) > std::max(threads_ - 1, 1);
        if (threads_ == 1)
            std::this_thread::yield();
        if ((crowded && giveWay()) || !patience.pause()) {
            sleep();
            patience.restart();
        }
    }
}

/// Returns whether another thread wanted this CPU. That may keep it for milliseconds, so nobody counts on this worker.
bool ThreadPool::giveWay() {
    const std::uint64_t start = nanoseconds();
    pollers_.fetch_sub(1);
    std::this_thread::yield();
    pollers_.fetch_add(1);
    return nanoseconds() - start > longestIdleYield;
}

/// Looks for work and does it. Returns whether there was any sign of work.
bool ThreadPool::poll(Glance& glance) {
    const std::uint64_t now = nanoseconds();
    bool active = false;
    if (now - glance.offersAt >= offerInterval) {
        glance.offersAt = now;
        if (joinOffer(glance, active))
            return true;
    }
    if (now - glance.tasksAt >= taskInterval) {
        active = runTask() || active;
        glance.tasksAt = nanoseconds();
    }
    return active;
}

bool ThreadPool::joinOffer(Glance& glance, bool& active) {
    for (std::size_t index = 0; index < offersInUse_.load(std::memory_order_relaxed); ++index) {
        Offer& offer = offers_[index];
        const std::uint32_t serial = offer.serial.load(std::memory_order_relaxed);
        if (std::exchange(glance.serials[index], serial) != serial) {
            placement.stepAside(serial * maxOffers + index, offer.leadersCpu.load(std::memory_order_relaxed));
            active = true;
        } else if (takePlace(offer)) {
            stopPolling();
            wake(offer.state.load() / onePlace - pollers_.load());
            (*offer.work)();
            pollers_.fetch_add(1);
            leave(offer, true);
            return true;
        }
    }
    return false;
}

bool ThreadPool::runTask() {
    if (postedTasks_.load(std::memory_order_relaxed) == 0)
        return false;
    const ForkGuard guard;
    std::shared_ptr<Task> task;
    {
        const std::scoped_lock lock(taskLock_);
        if (!firstTask_)
            return false;
        task = std::move(firstTask_);
        firstTask_ = std::move(task->next_);
        if (!firstTask_)
            endOfTasks_ = &firstTask_;
        postedTasks_.fetch_sub(1);
    }
    stopPolling();
    if (!task->run())
        task.reset();
    pollers_.fetch_add(1);
    if (task)
        post(std::move(task));
    return true;
}

void ThreadPool::stopPolling() {
    pollers_.fetch_sub(1);
    rouse();
}

void ThreadPool::wake(int workers) noexcept {
    for (; workers > 0 && resting_.load() != 0; --workers)
        wakeOne();
}

void ThreadPool::wakeOne() noexcept {
    Sleeper* sleeper = nullptr;
    {
        const std::scoped_lock lock(restMutex_);
        if (resting_.load() == 0)
            return;
        resting_.fetch_sub(1);
        pollers_.fetch_add(1);
        if (const std::size_t count = sleepers_.size(); count > 0) {
            // The latest has the warmest cache, but one that need not move starts sooner.
            if (count > 1 && sleepers_.back()->lastCpu() == sched_getcpu())
                std::swap(sleepers_[count - 1], sleepers_[count - 2]);
            sleeper = sleepers_.back();
            sleepers_.pop_back();
        }
    }
    if (sleeper)
        return sleeper->wake();
    try {
        startThread("weft-worker", [this] { work(); });
    } catch (const std::exception&) {
        // Threads that wait for a command still run it.
        pollers_.fetch_sub(1);
    }
}

void ThreadPool::sleep() {
    Sleeper sleeper;
    {
        const std::scoped_lock lock(restMutex_);
        resting_.fetch_add(1);
        // Whoever posted just now counted on the pollers, so the last one looks again.
        const bool last = pollers_.fetch_sub(1) == 1;
        const auto open = [](const Offer& offer) { return offer.state.load() >= onePlace; };
        if (last && (postedTasks_.load() != 0 || std::any_of(offers_.begin(), offers_.begin() + offersInUse_, open))) {
            resting_.fetch_sub(1);
            pollers_.fetch_add(1);
            return;
        }
        sleepers_.push_back(&sleeper);
    }
    sleeper.sleep();
}

void ThreadPool::afterFork(bool inChild) {
    if (inChild) {
        for (Offer& offer : offers_) {
            offer.state.store(0);
            offer.leader.store({});
        }
        sleepers_.clear();
        pollers_.store(0);
        resting_.store(workerCount(threads_));
    }
    taskLock_.unlock();
    restMutex_.unlock();
}

} // namespace weft::core
