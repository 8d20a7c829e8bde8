// How much of the machine this process may use. Each answer is found once.
#pragma once

#include <cstdint>
#include <sched.h>

namespace weft {

/// The process's affinity mask.
const cpu_set_t& usableCpus();

/// WEFT_THREADS, or else the affinity mask's size within the control group's quota.
unsigned usableThreads();

/// Physical memory, within the control group's limit.
std::uint64_t usableMemoryBytes();

/// The size of the last-level cache.
std::uint64_t lastCacheBytes();

} // namespace weft
