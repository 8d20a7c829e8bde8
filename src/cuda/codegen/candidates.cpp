// What a kernel's body allows its plans to do.
#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/forced_tile.hpp"
#include "compiler/tile/widen.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// Fences, sub-groups, inline PTX and volatile local memory are the marks of code written for warps.
bool mayCountOnWarps(Function& body, const Cooperation& cooperation) {
    return cooperation.subGroups || cooperation.ordersMemory || cooperation.waits ||
           (cooperation.localMemory && any_of(instructions(body), std::mem_fn(&Instruction::isVolatile)));
}

Traits traitsOf(Function& body, const Variant& variant, const Gpu& gpu) {
    const bool merged = mayMerge(variant);
    const bool knowsGroups = all_of(seq(3), [&](unsigned d) { return variant.facts.localSize(d).has_value(); });
    const bool mayRegroup = (merged || knowsGroups) && !mayCountOnWarps(body, variant.kernel.cooperation);
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(body, backEdges);
    const auto computesShorts = [](const Instruction& instruction) {
        return instruction.getType()->getScalarSizeInBits() == 16 && !isa<LoadInst, CastInst>(instruction);
    };
    return {.merged = merged,
            .tileable = mayRegroup && canWiden(body),
            .packable = mayRegroup && !merged && gpu.schedulesThreads(),
            .gatherableSums = merged && markGatherableSums(body, variant),
            .loops = !backEdges.empty(),
            .shorts = any_of(instructions(body), computesShorts),
            .selectable = hasSelectableArrays(body),
            .size = body.getInstructionCount(),
            .launch = variant.typical};
}

} // namespace

// Inline PTX may read the thread's and the block's ids for itself.
bool mayMerge(const Variant& variant) {
    const Cooperation& cooperation = variant.kernel.cooperation;
    return cooperation.mergeable() && !cooperation.ordersMemory;
}

std::optional<Plan> choosePlan(Function& body, const Variant& variant, const Gpu& gpu) {
    const std::optional<ForcedTile> forced = forcedTileSetting();
    if (!forced && !variant.tuned()) {
        Plan quick = plainPlan({.merged = mayMerge(variant)});
        quick.unroll = 0;
        return quick;
    }
    const Traits traits = traitsOf(body, variant, gpu);
    std::optional<Plan> plan;
    if (!forced) {
        plan = searchPlan(traits, gpu, variant.candidate, variant.wins);
    } else if (variant.candidate < compiler::firstRival) {
        // Lanes are adjacent work-items, and copies are spread.
        const cuda::Triple tile = {std::min(bit_floor(forced->lanes * forced->copies), 16U),
                                   std::min(bit_floor(forced->rows), 8U), 1};
        plan = forcedPlan(traits, tile, forced->copies > 1);
    }
    if (plan)
        plan->reversible = isWorthReversing(traits, gpu);
    return plan;
}

} // namespace weft::cuda
