#include "support/placement.hpp"

#include "support/clock.hpp"

namespace weft {
namespace {

/// In nanoseconds. On a crowded machine, moving at every launch would cost more than it gains.
constexpr std::uint64_t moveInterval = 1'000'000;

} // namespace

void Placement::stepAside(std::uint32_t job, int leadersCpu) {
    const int own = sched_getcpu();
    if (own < 0 || own >= CPU_SETSIZE ||
        (own != leadersCpu && jobs_[own].exchange(job, std::memory_order_relaxed) != job))
        return;
    thread_local std::uint64_t movedAt = 0;
    if (nanoseconds() - movedAt < moveInterval)
        return;
    movedAt = nanoseconds();

    // The mask is read anew, since the host may have narrowed it.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t free = allowed;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
        if (cpu == leadersCpu || jobs_[cpu].load(std::memory_order_relaxed) == job)
            CPU_CLR(cpu, &free);
    if (CPU_COUNT(&free) == 0 || sched_setaffinity(0, sizeof free, &free) != 0)
        return;
    if (const int reached = sched_getcpu(); reached >= 0 && reached < CPU_SETSIZE)
        jobs_[reached].store(job, std::memory_order_relaxed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

} // namespace weft
