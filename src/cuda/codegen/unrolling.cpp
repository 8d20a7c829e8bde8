#include "compiler/optimize/loop_analyses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace weft::cuda {
using namespace llvm;
namespace {

/// The instructions of a loop's body for which it gets all the copies asked for.
constexpr std::size_t shortBody = 50;
/// Past this many copies, loops that do not load, or that test for their end in each copy, get a few too.
constexpr std::size_t usualCopies = 8;
constexpr std::size_t fewCopies = 4;

} // namespace

void requestUnrolling(Function& entry, unsigned mostCopies) {
    compiler::LoopAnalyses analyses(entry);
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified)
            continue;
        std::size_t size = 0;
        bool loads = false;
        for (const BasicBlock* block : loop->blocks()) {
            size += std::distance(block->getFirstNonPHIIt(), block->end());
            loads = loads || any_of(*block, IsaPred<LoadInst>);
        }
        const std::size_t limit = loads && analyses.evolution.hasLoopInvariantBackedgeTakenCount(loop) ? mostCopies
                                  : mostCopies > usualCopies                                           ? fewCopies
                                                                                                       : 1;
        if (const std::size_t copies = std::min(bit_floor(shortBody * mostCopies / size), limit); copies > 1)
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
    }
}

} // namespace weft::cuda
