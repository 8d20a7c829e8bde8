// The assembler overlaps only loads that neither a branch nor a store separates, since it cannot tell buffers apart.
#include "cuda/codegen/accesses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

namespace weft::cuda {
using namespace llvm;
namespace {

// These bound the time that each load takes to place.
constexpr unsigned deepestAddress = 12;
constexpr unsigned mostObstacles = 256;

LoadInst* asMovableLoad(Instruction& instruction) {
    return Accesses::isPlain(instruction) ? dyn_cast<LoadInst>(&instruction) : nullptr;
}

/// Whether a block can run again before `later` does, as one that ends in a `continue` can.
bool repeatsBefore(BasicBlock& block, BasicBlock& later) {
    df_iterator_default_set<BasicBlock*> visited;
    visited.insert(&later);
    return any_of(depth_first_ext(&block, visited),
                  [&](BasicBlock* between) { return is_contained(successors(between), &block); });
}

class Hoister {
public:
    Hoister(Function& entry, unsigned registers)
        : accesses_(entry), analyses_(accesses_.analyses), postDominators_(entry), registers_(registers) {}

    /// Loads of read-only memory go to the earliest block that runs exactly as often as theirs.
    void acrossBranches(BasicBlock& block) {
        SmallVector<BasicBlock*> peers;
        const Loop* loop = analyses_.loops.getLoopFor(&block);
        for (const DomTreeNode* node = analyses_.dominators.getNode(&block)->getIDom();
             node && peers.size() < registers_ && postDominators_.dominates(&block, node->getBlock()) &&
             analyses_.loops.getLoopFor(node->getBlock()) == loop &&
             !repeatsBefore(*node->getBlock(), peers.empty() ? block : *peers.back());
             node = node->getIDom())
            peers.push_back(node->getBlock());

        for (Instruction& instruction : make_early_inc_range(block))
            if (LoadInst* load = asMovableLoad(instruction); load && Accesses::isReadOnly(*load))
                for (BasicBlock* peer : reverse(peers))
                    if (move(*load, *peer->getTerminator()))
                        break;
    }

    /// Loads gather before the first store that they do not depend on, a batch at a time.
    void acrossStores(BasicBlock& block) {
        SmallVector<Instruction*> obstacles;
        for (Instruction& instruction : make_early_inc_range(block)) {
            if (instruction.mayHaveSideEffects())
                obstacles.push_back(&instruction);
            LoadInst* load = asMovableLoad(instruction);
            if (!load || obstacles.empty())
                continue;
            const auto blocks = [&](Instruction* other) { return accesses_.conflict(*load, *other); };
            if (obstacles.size() > mostObstacles || taken_[obstacles.front()] >= registers_)
                obstacles.clear();
            else if (none_of(obstacles, blocks))
                move(*load, *obstacles.front());
        }
    }

private:
    /// Moves a load and the arithmetic of its address to before `place`, if it can and registers allow.
    bool move(LoadInst& load, Instruction& place) {
        SmallSetVector<Instruction*, 8> moved;
        if (taken_[&place] >= registers_ || !gather(load.getPointerOperand(), place, moved, 0))
            return false;
        moved.insert(&load);
        for (Instruction* each : moved)
            each->moveBefore(place.getIterator());
        taken_[&place] += divideCeil(load.getDataLayout().getTypeStoreSize(load.getType()), 4);
        return true;
    }

    bool gather(Value* value, const Instruction& place, SmallSetVector<Instruction*, 8>& moved, unsigned depth) {
        auto* instruction = dyn_cast<Instruction>(value);
        if (!instruction || moved.contains(instruction) || analyses_.dominators.dominates(instruction, &place))
            return true;
        if (depth > deepestAddress || isa<PHINode>(instruction) || instruction->mayReadFromMemory() ||
            !isSafeToSpeculativelyExecute(instruction) ||
            !all_of(instruction->operands(), [&](Value* operand) { return gather(operand, place, moved, depth + 1); }))
            return false;
        moved.insert(instruction);
        return true;
    }

    Accesses accesses_;
    compiler::LoopAnalyses& analyses_;
    PostDominatorTree postDominators_;
    unsigned registers_;
    /// The registers that the loads moved to each place hold.
    DenseMap<const Instruction*, unsigned> taken_;
};

} // namespace

void hoistLoads(Function& entry, unsigned registers) {
    Hoister hoister(entry, registers);
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
        hoister.acrossBranches(*block);
        hoister.acrossStores(*block);
    }
}

} // namespace weft::cuda
