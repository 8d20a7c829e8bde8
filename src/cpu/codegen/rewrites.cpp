#include "cpu/codegen/rewrites.hpp"

#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/control_tree.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cpu {
using namespace llvm;
namespace {

constexpr unsigned instructionBudget = 2'000;

using InLoop = function_ref<bool(Instruction&, const Loop&, ScalarEvolution&)>;

/// A copy of the region, if some instruction in a loop is promising and `rewrite` then says that it succeeded.
Function* rewriteIf(Function& region, InLoop promising, function_ref<bool(Function&)> rewrite) {
    if (region.getInstructionCount() > instructionBudget)
        return nullptr;
    compiler::LoopAnalyses analyses(region);
    if (none_of(instructions(region), [&](Instruction& instruction) {
            const Loop* loop = analyses.loops.getLoopFor(instruction.getParent());
            return loop && promising(instruction, *loop, analyses.evolution);
        }))
        return nullptr;
    ValueToValueMapTy map;
    Function* copy = CloneFunction(&region, map);
    if (!rewrite(*copy))
        return nullptr;
    compiler::normalizeControl(*copy);
    return copy;
}

} // namespace

Function* withComponentsPacked(Function& region) {
    const auto unpacks = [](const Instruction& instruction, const Loop&, ScalarEvolution&) {
        return isa<ExtractElementInst>(instruction) && isa<LoadInst>(instruction.getOperand(0));
    };
    return rewriteIf(region, unpacks, compiler::packComponents);
}

Function* withLoopsVectorized(Function& region, TargetMachine* machine) {
    const auto countsByOne = [](Instruction& counter, const Loop& loop, ScalarEvolution& evolution) {
        if (!isa<PHINode>(counter) || !loop.isInnermost() || !evolution.isSCEVable(counter.getType()) ||
            !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
            return false;
        const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&counter));
        const auto* step = walk ? dyn_cast<SCEVConstant>(walk->getOperand(1)) : nullptr;
        return step && step->getAPInt().abs().ule(counter.getType()->isPointerTy() ? 8 : 1);
    };
    const auto endsVectorLoop = [](const Instruction& instruction) {
        return findOptionMDForLoopID(instruction.getMetadata(LLVMContext::MD_loop), "llvm.loop.isvectorized") !=
               nullptr;
    };
    return rewriteIf(region, countsByOne, [&](Function& copy) {
        compiler::runPasses(copy, "loop(indvars),loop-vectorize,combine,simplifycfg", machine);
        return any_of(instructions(copy), endsVectorLoop);
    });
}

} // namespace weft::cpu
