// Deciding how a region is to be tiled.
#pragma once

#include "compiler/tile/tile.hpp"
#include "cpu/codegen/layout.hpp"

#include <llvm/Target/TargetMachine.h>

namespace weft::cpu {

/// How one region runs.
struct Plan {
    /// The region's code, or a copy of it that suits the tile's axes.
    llvm::Function* body = nullptr;
    /// For whole tiles away from edges. Absent in a quick variant.
    std::optional<compiler::Tiling> regular;
    /// For whatever is left: one row of one register's lanes, or of a single work-item.
    compiler::Tiling general;
    /// Whether tiles had better go down a band of rows before moving along it, for the cache's sake.
    bool banded = false;
    /// Whether the region is so large that a quick variant must not even allocate its registers well.
    bool hasty = false;
    /// Whether instructions keep their order, which alternates between the tile's registers. LLVM's scheduler would
    /// finish one register's chain first, which spares spills but can leave the processor waiting.
    bool keepsOrder = false;
    /// Whether a rank above 0 was asked for, and this region has such a plan.
    bool rival = false;

    [[nodiscard]] const compiler::Tile& tile() const { return regular ? regular->tile : general.tile; }
};

struct PlanRequest {
    const compiler::Variant& variant;
    compiler::Layout layout;
    /// How many plans with better forecasts to skip.
    unsigned rank;
    /// The private memory that each work-item adds to a tile.
    std::uint64_t tileSlotBytes;
    llvm::TargetMachine* machine;
};

/// May rewrite the region.
Plan planRegion(llvm::Function& region, const PlanRequest& request);

} // namespace weft::cpu
