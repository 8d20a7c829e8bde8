#pragma once

#include "cpu/check/findings.hpp"

namespace weft::cpu {

/// Who has touched each cell of one group's local memory, and who has come to the latest barrier. The cells follow it
/// in memory, and then a record for each work-item. One thread runs a whole group, so nothing here is locked.
class WatchedGroup {
public:
    /// The room that a group needs at most.
    static std::size_t bytesFor(const WeftLaunch& launch);

    /// The functions of a check::Block.
    static void begin(WatchedGroup* group, Findings* findings, const void* table, std::uint32_t cellShift,
                      std::uint32_t subGroupWidth, std::uint64_t x, std::uint64_t y, std::uint64_t z);
    static void read(WatchedGroup* group, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes,
                     std::uint32_t item, std::uint64_t time);
    static void write(WatchedGroup* group, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes,
                      std::uint32_t item, std::uint64_t time, std::uint32_t value);
    static void arrive(WatchedGroup* group, std::uint64_t stamp, std::uint32_t item);
    static void acquire(WatchedGroup* group, std::uint32_t item);
    static void release(WatchedGroup* group, std::uint32_t item);

private:
    struct Visit;
    struct Cell;
    struct Handover;

    [[nodiscard]] std::span<Cell> cellsAt(std::uint32_t address, std::uint32_t bytes);
    [[nodiscard]] Handover* handovers() const;
    [[nodiscard]] bool handedOver(const Visit& earlier, const Visit& now) const;
    [[nodiscard]] bool sameSubGroup(const Visit& a, const Visit& b) const;
    [[nodiscard]] bool concurrent(const Visit& earlier, const Visit& now) const;
    [[nodiscard]] bool races(const Visit& earlier, const Visit& now) const;
    [[nodiscard]] std::array<std::uint64_t, 3> idsOf(std::uint32_t item) const;
    [[gnu::cold, gnu::noinline]] void report(Finding::Kind kind, Visit now, Visit earlier, std::uint32_t address,
                                             std::uint32_t bytes) const;

    /// First, because kernels read it.
    std::uint64_t stamp_ = 0;
    std::uint32_t stampedBy_ = 0;
    std::uint32_t cellShift_ = 0;
    std::uint32_t cells_ = 0;
    std::uint32_t subGroupWidth_ = 1;
    /// How many acquisitions and releases the group has made.
    std::uint32_t handovers_ = 0;
    Findings* findings_ = nullptr;
    const void* table_ = nullptr;
    std::array<std::uint64_t, 3> id_{};
};

} // namespace weft::cpu
