#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <sched.h>

namespace weft {

/// Keeps threads that work together on different CPUs. Linux often wakes a thread on its waker's CPU, and takes
/// longer to part the two than most launches last.
class Placement {
public:
    /// Call this on taking part in `job`, which a thread on `leadersCpu` has started. If that one or another helper is
    /// on this thread's CPU, this thread moves to a free one. It is not bound there.
    void stepAside(std::uint32_t job, int leadersCpu);

private:
    /// For each CPU, the latest job that a helper has joined there.
    std::array<std::atomic<std::uint32_t>, CPU_SETSIZE> jobs_{};
};

} // namespace weft
