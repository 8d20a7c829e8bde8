#pragma once

#include <array>
#include <cstdint>

namespace weft::cpu {

/// Atomic additions whose results nobody reads, gathered by one thread and applied together. A histogram or a counter
/// then costs one locked instruction for each bin rather than one for each work-item.
///
/// Generated code fills it. An entry goes to the first line of memory that wants it, and additions to any other line
/// with that index stay atomic, since evictions would cost more than locks. All zeros is an empty table.
struct PendingSums {
    static constexpr std::uint32_t lineBytes = 64;
    static constexpr std::uint32_t capacity = 32768;
    /// Each further `capacity` lines start this many entries on, so that aligned buffers do not all collide.
    static constexpr std::uint32_t skew = 20251;

    void flush();

    std::array<std::array<std::uint32_t, lineBytes / 4>, capacity> amounts;
    /// The address of each line's last byte. That is not zero even for a null pointer, through which a sum must fault.
    std::array<std::uint64_t, capacity> tags;
    /// The entries in use.
    std::array<std::uint32_t, capacity> used;
    std::uint32_t usedCount;
};

} // namespace weft::cpu
