#pragma once

#include "compiler/tile/regions.hpp"
#include "cpu/codegen/plan.hpp"
#include "cpu/codegen/schedule.hpp"

namespace weft::cpu {

/// Builds the Entry: the loops over groups, regions and tiles, with each region's tiles inlined.
llvm::Function& buildEntry(const compiler::Regions& regions, llvm::ArrayRef<Plan> plans, const Schedule& schedule,
                           const compiler::Variant& variant, compiler::Layout layout);

} // namespace weft::cpu
