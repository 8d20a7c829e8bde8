#pragma once

#include "compiler/tile/regions.hpp"
#include "cpu/codegen/schedule.hpp"

namespace weft::cpu {

/// Builds the Entry, which goes through its groups and through each group's regions. `loops` are the regions'
/// buildTileLoops().
void buildEntry(const compiler::Regions& regions, llvm::ArrayRef<llvm::Function*> loops, const Schedule& schedule);

} // namespace weft::cpu
