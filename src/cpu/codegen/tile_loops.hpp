#pragma once

#include "compiler/tile/regions.hpp"
#include "cpu/codegen/plan.hpp"

namespace weft::cpu {

/// What the loops over a region's tiles take, after the region's own parameters.
enum LoopsParameter : std::uint8_t { EndX = compiler::RegionParameters, EndY, EndZ, Sums, LoopsParameters };

/// Builds a function that runs a region for a whole group or, where groups are merged, for the box from its ids up to
/// its ends. The tiles are inlined. `bandRows` is the height of a band, if the plan has bands.
llvm::Function& buildTileLoops(llvm::Function& region, const Plan& plan, const Extents& extents,
                               compiler::Layout layout, unsigned bandRows);

} // namespace weft::cpu
