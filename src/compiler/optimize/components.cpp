#include "compiler/optimize/steps.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>

#include <cmath>

namespace weft::compiler {
using namespace llvm;

namespace {

constexpr double clearRatio = 6;

/// A long vector takes more rounds of transposition.
unsigned shufflesToSplit(unsigned components) {
    return components >= 8 ? 2 * components : components;
}

} // namespace

bool picksAtRunTime(const Instruction& instruction) {
    return isa<ExtractElementInst>(instruction) && !isa<Constant>(instruction.getOperand(1));
}

// Kept whole, a tile's floatN values lie as they do in memory, so loading and storing them is free and reaching one
// component costs a shuffle. Split, it is the other way round.
ComponentChoice chooseComponents(Function& body) {
    const DominatorTree dominators(body);
    const LoopInfo loops(dominators);
    double shufflesIfWhole = 0;
    double shufflesIfSplit = 0;
    for (BasicBlock& block : body) {
        const double weight = std::pow(16.0, loops.getLoopDepth(&block));
        for (Instruction& instruction : block) {
            const Value* subject =
                isa<StoreInst, ExtractElementInst>(instruction) ? instruction.getOperand(0) : &instruction;
            const auto* type = dyn_cast<FixedVectorType>(subject->getType());
            if (!type)
                continue;
            const unsigned components = type->getNumElements();
            const bool feedsSplat = instruction.hasOneUse() && getSplatValue(instruction.user_back());
            // Split, each pick is a select for every component. Whole, they make one permutation.
            if (picksAtRunTime(instruction) && components >= 8)
                shufflesIfSplit += weight * components;
            else if (isa<ExtractElementInst, InsertElementInst>(instruction))
                shufflesIfWhole += feedsSplat ? 0 : weight * 2;
            else if (isa<ShuffleVectorInst>(instruction))
                shufflesIfWhole += getSplatValue(&instruction) ? 0 : weight * components;
            else if (isa<LoadInst, StoreInst>(instruction))
                shufflesIfSplit += weight * shufflesToSplit(components);
            else if (components == 3)
                shufflesIfWhole += weight;
            else if (components >= 8 || (isa<PHINode>(instruction) && loops.isLoopHeader(&block)))
                shufflesIfSplit += weight * components / 8; // Stands for the spills of many values in flight.
        }
    }
    const auto [fewer, more] = std::minmax(shufflesIfWhole, shufflesIfSplit);
    return {.split = shufflesIfWhole >= shufflesIfSplit, .close = more < clearRatio * fewer};
}

} // namespace weft::compiler
