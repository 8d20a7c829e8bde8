// The assembler overlaps only loads that neither a branch nor a store separates, since it cannot tell buffers apart.
#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>

namespace weft::cuda {
using namespace llvm;
namespace {

// These bound the time that each load takes to place.
constexpr unsigned deepestAddress = 12;
constexpr unsigned mostObstacles = 256;

LoadInst* asMovableLoad(Instruction& instruction) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    return load && load->isSimple() && load->getPointerAddressSpace() == compiler::GlobalSpace ? load : nullptr;
}

class Hoister {
public:
    Hoister(Function& entry, unsigned registers)
        : analyses_(entry), postDominators_(entry), registers_(registers),
          basic_(entry.getDataLayout(), entry, analyses_.library, analyses_.assumptions, &analyses_.dominators),
          aliases_(analyses_.library) {
        aliases_.addAAResult(scoped_);
        aliases_.addAAResult(basic_);
    }

    /// Loads of read-only memory go to the earliest block that runs exactly as often as theirs.
    void acrossBranches(BasicBlock& block) {
        SmallVector<BasicBlock*> peers;
        const Loop* loop = analyses_.loops.getLoopFor(&block);
        for (const DomTreeNode* node = analyses_.dominators.getNode(&block)->getIDom();
             node && peers.size() < registers_ && postDominators_.dominates(&block, node->getBlock()) &&
             analyses_.loops.getLoopFor(node->getBlock()) == loop;
             node = node->getIDom())
            peers.push_back(node->getBlock());

        for (Instruction& instruction : make_early_inc_range(block))
            if (LoadInst* load = asMovableLoad(instruction); load && load->hasMetadata(LLVMContext::MD_invariant_load))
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
            const auto blocks = [&](Instruction* other) {
                return !load->hasMetadata(LLVMContext::MD_invariant_load) &&
                       (!isa<StoreInst>(other) || mayOverlap(*load, *cast<StoreInst>(other)));
            };
            if (obstacles.size() > mostObstacles || taken_[obstacles.front()] >= registers_)
                obstacles.clear();
            else if (none_of(obstacles, blocks))
                move(*load, *obstacles.front());
        }
    }

private:
    bool mayOverlap(LoadInst& load, StoreInst& store) {
        ScalarEvolution& evolution = analyses_.evolution;
        const auto bytes = [&](Type* type) -> std::int64_t { return load.getDataLayout().getTypeStoreSize(type); };
        const auto ahead = load.getPointerOperandType() != store.getPointerOperandType()
                               ? std::nullopt
                               : evolution.computeConstantDifference(evolution.getSCEV(load.getPointerOperand()),
                                                                     evolution.getSCEV(store.getPointerOperand()));
        return ahead ? ahead->slt(bytes(store.getValueOperand()->getType())) && ahead->sgt(-bytes(load.getType()))
                     : isModSet(aliases_.getModRefInfo(&store, MemoryLocation::get(&load)));
    }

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

    compiler::LoopAnalyses analyses_;
    PostDominatorTree postDominators_;
    unsigned registers_;
    BasicAAResult basic_;
    ScopedNoAliasAAResult scoped_;
    AAResults aliases_;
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
