#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::cuda {
using namespace llvm;
namespace {

/// The blocks between a branch on which threads may disagree and the place where they all meet again.
SmallPtrSet<const BasicBlock*, 16> divergentBlocks(Function& entry, const TargetMachine& machine) {
    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([&] { return machine.getTargetIRAnalysis(); });
    UniformityInfo uniformity = UniformityInfoAnalysis().run(entry, analyses);
    const PostDominatorTree postDominators(entry);

    SmallPtrSet<const BasicBlock*, 16> divergent;
    for (const BasicBlock* branch : ReversePostOrderTraversal<Function*>(&entry)) {
        // A region that starts inside another ends inside it too.
        if (divergent.contains(branch) || !uniformity.hasDivergentTerminator(*branch))
            continue;
        const BasicBlock* meeting = postDominators.getNode(branch)->getIDom()->getBlock();
        SmallVector<const BasicBlock*> pending(successors(branch));
        while (!pending.empty())
            if (const BasicBlock* block = pending.pop_back_val(); block != meeting && divergent.insert(block).second)
                append_range(pending, successors(block));
    }
    return divergent;
}

} // namespace

void nameWholeWarps(Function& entry, const TargetMachine& machine) {
    Function* activeLanes = Intrinsic::getDeclarationIfExists(entry.getParent(), Intrinsic::nvvm_activemask);
    // The analysis would not see that a generic pointer, though the same in all threads, may lead to private memory.
    const auto loadsGeneric = [](const Instruction& instruction) {
        const auto* load = dyn_cast<LoadInst>(&instruction);
        return load && load->getPointerAddressSpace() == compiler::GenericSpace;
    };
    if (!activeLanes || any_of(instructions(entry), loadsGeneric))
        return;
    const auto divergent = divergentBlocks(entry, machine);
    for (User* user : make_early_inc_range(activeLanes->users())) {
        auto* call = cast<CallInst>(user);
        if (call->getFunction() != &entry || divergent.contains(call->getParent()))
            continue;
        // The lanes that a short sub-group lacks are not waited for.
        call->replaceAllUsesWith(Constant::getAllOnesValue(call->getType()));
        call->eraseFromParent();
    }
}

} // namespace weft::cuda
