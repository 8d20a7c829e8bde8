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
    /// Shared memory that is left unused, so that no local pointer is null. From sm_90 on, CUDA leaves some itself.
    [[nodiscard]] unsigned localPadding() const { return capability < 90 ? 128 : 0; }
};

using Triple = std::array<std::uint32_t, 3>;

inline constexpr unsigned oldestCapability = 50;
inline constexpr unsigned warpThreads = 32;
inline constexpr unsigned maxBlockThreads = 1024;
inline constexpr Triple maxBlock = {1024, 1024, 64};
inline constexpr std::array<std::uint64_t, 3> maxGrid = {INT32_MAX, 65535, 65535};

/// The most threads in a block of merged groups: few enough that registers are no constraint.
inline constexpr unsigned mergedBlockThreads = 256;

enum class Blocks : std::uint8_t {
    Groups,     ///< Each block is one group.
    LikeGroups, ///< Merged, but shaped like the launch's groups where those suit the GPU.
    Rows,       ///< Merged, with each warp along x.
};

struct Plan {
    Blocks blocks = Blocks::Groups;
    /// The work-items that one thread runs, along each dimension.
    Triple tile = {1, 1, 1};
    /// How far apart they lie along x. Next to each other, they can share wide accesses; further apart, each of a
    /// warp's accesses has the pattern that it has without tiles.
    std::uint32_t step = 1;
    /// Whether loops are unrolled. That hides latency, but may take too many registers or outgrow the code cache.
    bool unrolled = true;

    [[nodiscard]] bool merged() const { return blocks != Blocks::Groups; }
    [[nodiscard]] unsigned tileItems() const { return tile[0] * tile[1] * tile[2]; }
    [[nodiscard]] bool tiled() const { return tileItems() > 1; }
    bool operator==(const Plan&) const = default;
};

struct Grid {
    Triple threads;
    std::array<std::uint64_t, 3> blocks;
};

/// The grid that runs a launch. That of a merged plan may reach past the launch, and past maxGrid.
Grid gridFor(const Plan& plan, const WeftLaunch& launch, const Gpu& gpu);

} // namespace weft::cuda
