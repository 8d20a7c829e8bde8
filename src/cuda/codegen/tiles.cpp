// Several work-items to a thread. The tiler holds them in vectors, which a GPU lacks, so they are taken apart again;
// the back end then joins the accesses that are adjacent and aligned.
#include "compiler/optimize/passes.hpp"
#include "compiler/tile/widen.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
using namespace PatternMatch;
namespace {

Tiling tilingOf(const Plan& plan, const Variant& variant) {
    // The lanes take the first dimension that is tiled, and the rows the last.
    Tiling tiling{.tile = {}, .speculative = plan.merged};
    Tile& tile = tiling.tile;
    tile.laneAxis = plan.tile[0] > 1 ? 0 : plan.tile[1] > 1 ? 1 : 2;
    tile.rowAxis = tile.laneAxis == 2 ? 0 : tile.laneAxis == 1 || plan.tile[2] > 1 ? 2 : 1;
    tile.width = plan.tile[tile.laneAxis];
    tile.rows = plan.tile[tile.rowAxis];
    tiling.laneStep = stepOf(plan, variant.facts);

    const auto extent = [&](unsigned d) {
        return std::min<std::uint64_t>(plan.merged ? variant.typical.items[d] : variant.typical.local_size[d],
                                       Tiling::unbounded);
    };
    tiling.laneExtent = extent(tile.laneAxis) / tiling.laneStep;
    tiling.rowExtent = extent(tile.rowAxis);
    return tiling;
}

/// The tiler tests a mask by packing it into an integer, but a GPU keeps each lane in a predicate of its own.
void unpackMaskTests(Function& function) {
    for (Instruction& test : instructions(function)) {
        Value* mask = nullptr;
        CmpPredicate predicate;
        if (!match(&test, m_ICmp(predicate, m_BitCast(m_Value(mask)), m_CombineOr(m_Zero(), m_AllOnes()))) ||
            !ICmpInst::isEquality(predicate) || test.getType()->isVectorTy() || !mask->getType()->isIntOrIntVectorTy(1))
            continue;
        const bool againstNone = match(test.getOperand(1), m_Zero());
        IRBuilder<> builder(&test);
        Value* result = builder.getInt1(!againstNone);
        for (unsigned lane = 0; lane < test.getOperand(0)->getType()->getIntegerBitWidth(); ++lane)
            result = builder.CreateBinOp(againstNone ? Instruction::Or : Instruction::And,
                                         builder.CreateExtractElement(mask, lane), result);
        test.replaceAllUsesWith(againstNone == (predicate == CmpInst::ICMP_NE) ? result : builder.CreateNot(result));
    }
}

} // namespace

unsigned stepOf(const Plan& plan, const Facts& facts) {
    return !plan.spread ? 1 : plan.merged ? warpThreads : facts.localSize(0).value_or(1) / plan.tile[0];
}

Function& buildTile(Function& body, const Variant& variant, const Plan& plan) {
    normalizeControl(body);
    const ControlTree tree(body);
    Function& tile = widen(Shapes(tree, tilingOf(plan, variant)), {.gpu = true});
    unpackMaskTests(tile);
    runPasses(tile, "adce,expand-reductions,scalarizer<load-store>,early-cse,adce");
    return tile;
}

} // namespace weft::cuda
