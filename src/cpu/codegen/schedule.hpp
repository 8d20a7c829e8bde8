// What the generated code and the host that calls it agree on.
#pragma once

#include "builtins/abi.h"
#include "compiler/tile/tile.hpp"
#include "cpu/codegen/pending_sums.hpp"

#include <cstddef>
#include <cstdint>

namespace weft::cpu {

/// Runs a box of the launch: [laneBegin, laneEnd) by [rowBegin, rowEnd) at `depth` along the remaining axis. These
/// count work-items if groups are merged, and groups otherwise.
using Entry = void(const WeftLaunch* launch, std::byte* localMemory, std::byte* privateMemory, PendingSums* sums,
                   std::uint64_t laneBegin, std::uint64_t laneEnd, std::uint64_t rowBegin, std::uint64_t rowEnd,
                   std::uint64_t depth);

inline constexpr const char* entryName = "weft.run";

/// How to divide a launch among calls of the entry. It is stored in front of the object code.
struct Schedule {
    /// A box starts at a multiple of this.
    compiler::Tile step;
    bool merged = false;
    bool ordered = false;
    bool defersSums = false;
    /// Threads that contend for atomics can be slower together than alone.
    bool fewThreads = false;
    /// Whether each work-item of a group has a slot of private memory, rather than each of a tile.
    bool groupSlots = false;
    std::uint32_t tileSlots = 1;
    std::uint64_t slotBytes = 0;

    [[nodiscard]] unsigned depthAxis() const { return 3 - step.laneAxis - step.rowAxis; }
};

} // namespace weft::cpu
