#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The copies of a loop may together do this much more than it did.
constexpr double repeatedWorkLimit = 1.6;

using Slice = SmallSetVector<const Instruction*, 32>;

/// All that `roots` need from the block.
Slice sliceOf(ArrayRef<const Instruction*> roots, const BasicBlock& block) {
    Slice slice(roots.begin(), roots.end());
    slice.insert(block.getTerminator());
    for (std::size_t next = 0; next < slice.size(); ++next)
        for (const Value* operand : slice[next]->operands())
            if (const auto* source = dyn_cast<Instruction>(operand); source && source->getParent() == &block)
                slice.insert(source);
    return slice;
}

/// Puts a copy of a one-block loop in front of it, and takes `results` from the copy.
void copyAhead(BasicBlock& block, BasicBlock*& preheader, ArrayRef<const Instruction*> results) {
    ValueToValueMapTy map;
    BasicBlock* copy = CloneBasicBlock(&block, map, "", block.getParent());
    BasicBlock* between = BasicBlock::Create(block.getContext(), "", block.getParent(), &block);
    BranchInst::Create(&block, between);
    map[&block] = copy;
    remapInstructionsInBlocks(copy, map);
    auto* latch = cast<BranchInst>(copy->getTerminator());
    latch->setSuccessor(latch->getSuccessor(0) == copy ? 1 : 0, between);
    preheader->getTerminator()->replaceSuccessorWith(&block, copy);
    block.replacePhiUsesWith(preheader, between);
    preheader = between;
    for (const Instruction* result : results)
        const_cast<Instruction*>(result)->replaceUsesOutsideBlock(map[result], &block);
}

bool split(const Loop& loop, unsigned registers) {
    BasicBlock& block = *loop.getHeader();
    BasicBlock* preheader = loop.getLoopPreheader();
    if (loop.getNumBlocks() != 1 || !preheader || any_of(block, std::mem_fn(&Instruction::mayHaveSideEffects)))
        return false;
    SmallVector<const Instruction*> results;
    for (const Instruction& instruction : block)
        if (any_of(instruction.users(),
                   [&](const User* user) { return cast<Instruction>(user)->getParent() != &block; }))
            results.push_back(&instruction);
    if (results.size() * 4 <= registers * 3)
        return false;

    const std::size_t share = divideCeil(results.size(), divideCeil(results.size(), registers / 2));
    const auto part = [&](std::size_t start) { return ArrayRef(results).drop_front(start).take_front(share); };
    std::size_t work = 0;
    for (std::size_t start = 0; start < results.size(); start += share) {
        const Slice slice = sliceOf(part(start), block);
        if (std::cmp_greater(count_if(slice, IsaPred<PHINode>), share + registers / 4))
            return false;
        work += count_if(
            slice, [](const Instruction* each) { return each->getType()->isFPOrFPVectorTy() || isa<LoadInst>(each); });
    }
    const auto before = count_if(
        block, [](const Instruction& each) { return each.getType()->isFPOrFPVectorTy() || isa<LoadInst>(each); });
    if (static_cast<double>(work) > repeatedWorkLimit * static_cast<double>(before))
        return false;
    for (std::size_t start = share; start < results.size(); start += share)
        copyAhead(block, preheader, part(start));
    return true;
}

} // namespace

void splitCrowdedLoops(Function& body, unsigned registers) {
    const DominatorTree dominators(body);
    const LoopInfo loops(dominators);
    bool changed = false;
    for (const Loop* loop : loops.getLoopsInPreorder())
        changed |= split(*loop, registers);
    if (changed)
        runPasses(body, "adce,simplifycfg");
}

} // namespace weft::compiler
