#include "cpu/codegen/lowering.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace weft::cpu {
using namespace llvm;

void hoistScalars(Function& entry) {
    const DominatorTree dominators(entry);
    const LoopInfo loops(dominators);
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
        for (Instruction& instruction : make_early_inc_range(*block)) {
            const bool pure =
                !instruction.mayReadFromMemory() || instruction.hasMetadata(LLVMContext::MD_invariant_load);
            if (instruction.getType()->isVectorTy() || isa<PHINode>(instruction) || !pure)
                continue;
            BasicBlock* outermost = nullptr;
            for (const Loop* loop = loops.getLoopFor(block);
                 loop && loop->getLoopPreheader() && loop->hasLoopInvariantOperands(&instruction);
                 loop = loop->getParentLoop())
                outermost = loop->getLoopPreheader();
            if (outermost && isSafeToSpeculativelyExecute(&instruction)) {
                instruction.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
                instruction.moveBefore(outermost->getTerminator()->getIterator());
            }
        }
    }
}

} // namespace weft::cpu
