#pragma once

#include <chrono>
#include <cstdint>

namespace weft {

/// Nanoseconds of CLOCK_MONOTONIC: the one clock behind profiling and the device and host timers.
inline std::uint64_t nanoseconds() {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

} // namespace weft
