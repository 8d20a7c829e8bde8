// Starting threads inside someone else's process, and waiting for them cheaply.
#pragma once

#include "support/clock.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <thread>

namespace weft {

/// Starts a detached thread that takes none of the host's signals and may use all of the process's cores, however the
/// calling thread is pinned. Throws std::system_error.
void startThread(const char* name, std::function<void()> body);

/// Sleeps unless `word` has changed from `expected`. It may return early.
void sleepOn(const std::atomic<std::int32_t>& word, std::int32_t expected);
void wakeOn(const std::atomic<std::int32_t>& word, int threads = std::numeric_limits<int>::max());

/// Tells the core that this thread is spinning.
inline void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    asm volatile("yield");
#endif
}

/// Paces a loop that polls for a limited time. It soon starts to yield, in case the awaited thread needs this core.
class Patience {
public:
    explicit Patience(std::uint64_t limitNanoseconds) : limit_(limitNanoseconds) {}

    /// Pauses a little. False when it is time to sleep instead.
    bool pause() {
        const std::uint64_t now = nanoseconds();
        if (start_ == 0)
            start_ = now;
        if (now - start_ > yieldAfter)
            std::this_thread::yield();
        else
            relax();
        return now - start_ < limit_;
    }

    void restart() { start_ = 0; }

private:
    static constexpr std::uint64_t yieldAfter = 10'000;

    std::uint64_t limit_;
    std::uint64_t start_ = 0;
};

/// For sections of a few instructions, where a contended std::mutex would cost two system calls.
class SpinLock {
public:
    void lock() {
        for (Patience patience(0); locked_.exchange(true, std::memory_order_acquire);)
            while (locked_.load(std::memory_order_relaxed))
                patience.pause();
    }
    void unlock() { locked_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> locked_ = false;
};

} // namespace weft
