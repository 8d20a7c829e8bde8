#pragma once

#include <array>
#include <cstdint>

namespace weft::cpu {

/// Atomic additions whose results nobody reads, gathered by one thread and applied together. A histogram or a counter
/// then costs one locked instruction for each bin rather than one for each work-item.
///
/// Generated code adds to the entry at indexOf(address), after calling `claim` if another address has it.
struct PendingSums {
    static constexpr std::uint32_t capacity = 8192;
    /// Each further `capacity` words start this many entries on, so that the rows of a table do not all collide.
    static constexpr std::uint32_t skew = 5063;

    /// The target of a free entry. Zero would hide a sum through a null pointer, which must fault.
    static constexpr std::uint64_t none = UINT64_MAX;

    static std::uint32_t indexOf(std::uint64_t address) {
        return (address / 4 + address / 4 / capacity * skew) % capacity;
    }

    PendingSums();

    void flush();

    void (*claim)(PendingSums& table, std::uint64_t target);
    std::array<std::uint64_t, capacity> targets{};
    std::array<std::uint32_t, capacity> amounts{};
    /// The entries in use.
    std::array<std::uint16_t, capacity> used{};
    std::uint32_t usedCount = 0;
};

} // namespace weft::cpu
