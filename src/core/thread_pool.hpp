#pragma once

#include "support/function_ref.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace weft {
class Sleeper;
} // namespace weft

namespace weft::core {

class Task {
public:
    virtual ~Task() = default;
    /// Returns whether to be run again soon, which wakes no other worker as posting would.
    virtual bool run() noexcept = 0;

private:
    friend class ThreadPool;
    /// Posting must not fail, so tasks form their own list.
    std::shared_ptr<Task> next_;
};

/// The process's worker threads. They start on demand, poll for a while after their last work, and then sleep.
///
/// Workers are deliberately a little slow to take up work: whatever its poster can finish in a microsecond or two is
/// cheaper done there than moved to another core.
class ThreadPool {
public:
    static ThreadPool& instance();

    /// Has a worker run `task` soon. It must not be waiting for one already.
    void post(std::shared_ptr<Task> task) noexcept;
    /// Makes sure that a worker is on its way to the posted tasks.
    void rouse() {
        if (postedTasks_.load() != 0 && pollers_.load() == 0)
            wake(1);
    }

    /// Calls `work` here, and on up to `helpers` other threads if they arrive in time. Any one call must see that all
    /// of the work gets taken. Returns when every call has.
    void share(FunctionRef<void()> work, unsigned helpers);
    /// Joins in the work that `leader` is sharing, provided `wanted` still holds then. False if there was no place.
    bool help(std::thread::id leader, FunctionRef<bool()> wanted);

private:
    /// Where a leader offers its work.
    struct alignas(64) Offer {
        /// The places left, times `onePlace`, plus the helpers at work, plus `leaderAsleep`.
        std::atomic<std::int32_t> state = 0;
        std::atomic<std::uint32_t> serial = 0;
        std::atomic<std::thread::id> leader;
        std::atomic<int> leadersCpu = -1;
        const FunctionRef<void()>* work = nullptr;
    };
    /// What a worker saw when it last looked.
    struct Glance;

    ThreadPool();

    Offer* claimOffer();
    static bool takePlace(Offer& offer);
    static void leave(Offer& offer, bool exhausted);

    void work();
    bool giveWay();
    bool poll(Glance& glance);
    bool joinOffer(Glance& glance, bool& active);
    bool runTask();
    void stopPolling();
    void wake(int workers) noexcept;
    void wakeOne() noexcept;
    void sleep();

    void afterFork(bool inChild);

    static constexpr std::size_t maxOffers = 64;

    const int threads_;
    std::array<Offer, maxOffers> offers_;
    alignas(64) std::atomic<std::size_t> offersInUse_ = 0;

    /// Workers that are looking for work, or have been woken to.
    alignas(64) std::atomic<int> pollers_ = 0;
    /// Workers that are asleep or not started.
    std::atomic<int> resting_;
    std::mutex restMutex_;
    std::vector<Sleeper*> sleepers_;

    alignas(64) std::atomic<std::size_t> postedTasks_ = 0;
    SpinLock taskLock_;
    std::shared_ptr<Task> firstTask_;
    std::shared_ptr<Task>* endOfTasks_ = &firstTask_;
};

} // namespace weft::core
