#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <sched.h>

namespace weft {

/// A thread that sleeps until another has work for it, and then starts on a different CPU from that one's.
///
/// Linux wakes a thread where it last ran unless it knows of an idle CPU, and in a virtual machine it does not count
/// halted ones. The two threads would take turns on one CPU for several milliseconds.
class Sleeper {
public:
    /// Made by the thread that will sleep, before any waker can find it.
    Sleeper();

    [[nodiscard]] int lastCpu() const { return cpu_; }
    void sleep();
    /// Called once. The sleeper may be gone as soon as this has begun.
    void wake();

private:
    pid_t thread_;
    int cpu_;
    std::atomic<std::int32_t> woken_ = 0;
    /// Its affinity, if the waker has narrowed that.
    std::optional<cpu_set_t> allowed_;
};

} // namespace weft
