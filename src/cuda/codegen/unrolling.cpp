#include "compiler/optimize/loop_analyses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace weft::cuda {
using namespace llvm;
namespace {

/// In instructions after unrolling.
constexpr std::size_t budget = 400;
constexpr std::size_t mostCopies = 8;

} // namespace

void requestUnrolling(Function& entry) {
    compiler::LoopAnalyses analyses(entry);
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified ||
            !analyses.evolution.hasLoopInvariantBackedgeTakenCount(loop))
            continue;
        std::size_t size = 0;
        bool loads = false;
        for (const BasicBlock* block : loop->blocks()) {
            size += std::distance(block->getFirstNonPHIIt(), block->end());
            loads = loads || any_of(*block, IsaPred<LoadInst>);
        }
        if (const std::size_t copies = std::min(bit_floor(budget / size), mostCopies); loads && copies > 1)
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
    }
}

} // namespace weft::cuda
