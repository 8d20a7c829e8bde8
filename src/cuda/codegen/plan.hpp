// How a variant's work-items are laid over the GPU's threads. The code generator and the launch both follow it.
#pragma once

#include "builtins/abi.h"

#include <array>
#include <cstdint>

namespace weft::cuda {

/// What the generated code depends on.
struct Gpu {
    unsigned capability = 0;    ///< 90 for sm_90.
    unsigned driverVersion = 0; ///< 12040 for CUDA 12.4.
    unsigned multiprocessors = 1;

    /// Whether a kernel may take 32 KiB of parameters rather than 4.
    [[nodiscard]] bool hasLargeParameters() const { return capability >= 70 && driverVersion >= 12010; }
    [[nodiscard]] bool sumsBytes() const { return capability >= 61; }
    [[nodiscard]] bool fetchesAhead() const { return capability >= 80; }
    /// Whether the threads of a warp may meet at a barrier from different places in the code.
    [[nodiscard]] bool schedulesThreads() const { return capability >= 70; }
    /// Shared memory that is left unused, so that no local pointer is null. From sm_90 on, CUDA leaves some itself.
    [[nodiscard]] unsigned localPadding() const { return capability < 90 ? 128 : 0; }
};

using Triple = std::array<std::uint32_t, 3>;

inline constexpr unsigned oldestCapability = 50;
inline constexpr unsigned warpThreads = 32;
inline constexpr unsigned maxBlockThreads = 1024;
inline constexpr Triple maxBlock = {1024, 1024, 64};
inline constexpr std::array<std::uint64_t, 3> maxGrid = {INT32_MAX, 65535, 65535};

/// The usual threads in a block of merged groups: few enough that registers are no constraint.
inline constexpr unsigned mergedBlockThreads = 256;

/// Each group's local memory starts at a multiple of this.
inline constexpr unsigned localAlignment = 128;

/// What loads of read-only memory tell the caches.
enum class Caching : std::uint8_t {
    Usual,
    /// A miss fetches the 256 bytes around it.
    Ahead,
    /// What they fetch is evicted first, which leaves the room to memory that is written.
    Streaming,
};

struct Plan {
    /// Whether blocks are made of work-items without regard to their groups.
    bool merged = false;

    /// The work-items that one thread runs, along each dimension.
    Triple tile = {1, 1, 1};
    /// Whether they lie far apart along x. Next to each other, they can share wide accesses; spread, each of a warp's
    /// accesses has the pattern that it has without tiles.
    bool spread = false;

    /// The most threads in a block. Unless groups are merged, as many whole groups as fit share a block, and at least
    /// one. That helps where blocks end faster than the GPU can start them.
    std::uint32_t threads = 0;
    /// The most threads along x in a merged block that has rows, which decides a warp's shape. With 0, blocks are
    /// shaped like the launch's groups where those suit the GPU.
    std::uint32_t width = 0;
    /// How many merged blocks' work each real block does, one after another.
    std::uint32_t rounds = 1;
    /// The dimension along which groups share a block, or rounds advance.
    std::uint32_t axis = 0;

    /// How many copies inner loops get at most, or 0 for code that is as short as can be. Unrolling hides latency, but
    /// may take too many registers or outgrow the code cache.
    std::uint32_t unroll = 8;
    /// How many blocks must fit on a multiprocessor, which limits their registers. With 0, the assembler decides.
    std::uint32_t residents = 0;
    /// Whether loads start before the branches that precede them.
    bool earlyLoads = false;
    /// Whether a block gathers its atomic sums in shared memory.
    bool gathersSums = false;
    /// Whether 16-bit arithmetic is done two at a time.
    bool pairs = false;
    /// Whether small private arrays lie in registers, however they are indexed.
    bool selects = false;
    /// Whether the rows that merged threads load, or store, pass through shared memory.
    bool exchangesLoads = false;
    bool exchangesStores = false;
    Caching caching = Caching::Usual;
    /// Whether its blocks can run from the last to the first. A stream's launches take turns at that, so that each
    /// begins with the memory that the one before left in the cache.
    bool reversible = false;

    [[nodiscard]] unsigned tileItems() const { return tile[0] * tile[1] * tile[2]; }
    [[nodiscard]] bool tiled() const { return tileItems() > 1; }
    /// Whether a block is a row of groups. Then the kernel knows its local size, x counts a group's threads, and y
    /// the groups.
    [[nodiscard]] bool packed() const { return !merged && threads > 0; }
    bool operator==(const Plan&) const = default;
};

/// The second parameter of a kernel that is merged or reversible. Along each dimension, a block whose place in the
/// grid is i does the work of block |first + i - mirror|.
struct Placement {
    std::array<std::uint64_t, 3> first{};
    std::array<std::uint64_t, 3> mirror{};
};

struct Grid {
    Triple threads;
    std::array<std::uint64_t, 3> blocks;
    unsigned sharedBytes = 0;
    /// The blocks' work that there is, which is more than `blocks` if there are rounds.
    std::array<std::uint64_t, 3> shares{};
};

/// The grid that runs a launch. That of a merged plan may reach past the launch, and past maxGrid.
Grid gridFor(const Plan& plan, const WeftLaunch& launch, const Gpu& gpu);

} // namespace weft::cuda
