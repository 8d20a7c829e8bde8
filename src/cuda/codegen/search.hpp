// Which plans a kernel's variants try. Timing decides between them, and each heat starts from the winner so far.
#pragma once

#include "compiler/pipeline.hpp"
#include "cuda/codegen/plan.hpp"

#include <optional>
#include <vector>

namespace weft::cuda {

inline constexpr unsigned rivalsPerHeat = 8;

/// What the search knows of a kernel and its launches.
struct Traits {
    bool merged = false;
    bool tileable = false;
    /// Whether several groups may share a block. Like a merged kernel, such a one has no inline PTX.
    bool packable = false;
    bool gatherableSums = false;
    bool loops = false;
    /// Whether it computes on 16-bit values.
    bool shorts = false;
    /// Whether it has small private arrays that stay in memory.
    bool selectable = false;
    /// In instructions.
    unsigned size = 0;
    /// A typical launch. Unless groups are merged, every launch has its local size, or else the kernel is neither
    /// tileable nor packable.
    WeftLaunch launch{};
};

/// One work-item to a thread, and one group to a block unless they are merged.
Plan plainPlan(const Traits& traits);

/// The nearest to a tile that the kernel allows, however poorly it suits the launch. The steps that only
/// rivals would try are on too, so that tests reach them.
Plan forcedPlan(const Traits& traits, Triple tile, bool spread);

/// Whether its blocks may run in any order, and are too many to run all at once.
bool isWorthReversing(const Traits& traits, const Gpu& gpu);

/// The plan of a tuned variant's candidate, as compiler::Variant numbers them, if there is one.
std::optional<Plan> searchPlan(const Traits& traits, const Gpu& gpu, unsigned candidate, std::uint64_t wins);

} // namespace weft::cuda
