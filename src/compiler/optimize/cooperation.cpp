// Finds out how a kernel's work-items depend on each other.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

bool seesOtherItems(const Instruction& instruction) {
    return instruction.mayReadFromMemory() && (instruction.isAtomic() || instruction.isVolatile());
}

/// The compare-and-swap whose success `condition` tests, if it tests one.
const AtomicCmpXchgInst* testedSwap(Value* condition) {
    Value* swap = nullptr;
    Value* expected = nullptr;
    if (match(condition, m_ExtractValue<1>(m_Value(swap))))
        return dyn_cast<AtomicCmpXchgInst>(swap);
    if (match(condition, m_c_ICmp(m_ExtractValue<0>(m_Value(swap)), m_Value(expected))))
        if (const auto* found = dyn_cast<AtomicCmpXchgInst>(swap); found && found->getCompareOperand() == expected)
            return found;
    return nullptr;
}

/// A loop that retries a swap against the value it last read never waits: in each round somebody succeeds.
bool retriesSwap(const Loop& loop) {
    const BasicBlock* exiting = loop.getExitingBlock();
    const auto* exit = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
    const AtomicCmpXchgInst* swap = exit ? testedSwap(exit->getCondition()) : nullptr;
    if (!swap)
        return false;
    const auto isFresh = [&](const Value* value) {
        while (isa<BitCastInst, ExtractValueInst>(value))
            value = cast<Instruction>(value)->getOperand(0);
        return value == swap || (isa<LoadInst>(value) && loop.contains(cast<LoadInst>(value)));
    };
    const Value* expected = swap->getCompareOperand();
    if (const auto* bits = dyn_cast<BitCastInst>(expected))
        expected = bits->getOperand(0);
    const auto* carried = dyn_cast<PHINode>(expected);
    if (carried && carried->getParent() == loop.getHeader() && loop.getLoopLatch())
        expected = carried->getIncomingValueForBlock(loop.getLoopLatch());
    return isFresh(expected);
}

bool exitSeesOtherItems(const Loop& loop) {
    SmallVector<BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    SmallSetVector<const Instruction*, 16> slice;
    for (const BasicBlock* block : exiting)
        slice.insert(block->getTerminator());
    const auto includeAll = [&](auto wanted) {
        for (const BasicBlock* block : loop.blocks())
            slice.insert_range(make_pointer_range(make_filter_range(*block, wanted)));
    };
    bool followsControl = false;
    bool followsLocalMemory = false;
    bool followsFences = false;
    for (std::size_t next = 0; next < slice.size(); ++next) {
        const Instruction* instruction = slice[next];
        if (seesOtherItems(*instruction) || isa<FenceInst>(instruction))
            return true;
        // One work-item may pass what it saw to the rest of its group, and a fence makes a plain load look again.
        const unsigned space = isa<LoadInst>(instruction) ? getLoadStoreAddressSpace(instruction) : PrivateSpace;
        if (space == LocalSpace && !std::exchange(followsLocalMemory, true))
            includeAll([](const Instruction& each) {
                return isa<StoreInst>(each) && getLoadStoreAddressSpace(&each) == LocalSpace;
            });
        if (space == GlobalSpace && !std::exchange(followsFences, true))
            includeAll(IsaPred<FenceInst>);
        for (const Value* operand : instruction->operands())
            if (const auto* source = dyn_cast<Instruction>(operand); source && loop.contains(source))
                slice.insert(source);
        // A join's value depends on the branches that led to it.
        const bool joins = isa<PHINode>(instruction) && instruction->getParent() != loop.getHeader();
        if (joins && !std::exchange(followsControl, true))
            includeAll([](const Instruction& each) { return each.isTerminator(); });
    }
    return false;
}

bool ordersMemory(const Instruction& instruction) {
    if (const auto* call = dyn_cast<CallInst>(&instruction))
        return call->isInlineAsm();
    if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
        return isStrongerThanMonotonic(update->getOrdering());
    if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
        return isStrongerThanMonotonic(swap->getMergedOrdering());
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        return isStrongerThanMonotonic(load->getOrdering());
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
        return isStrongerThanMonotonic(store->getOrdering());
    return isa<FenceInst>(instruction);
}

} // namespace

bool mayWait(Function& function) {
    if (none_of(instructions(function), [](const Instruction& each) { return each.isAtomic() || each.isVolatile(); }))
        return false;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    return any_of(loops.getLoopsInPreorder(),
                  [](const Loop* loop) { return !retriesSwap(*loop) && exitSeesOtherItems(*loop); });
}

Cooperation findCooperation(Function& kernel) {
    Cooperation found;
    found.waits = mayWait(kernel);
    for (const Function& function : *kernel.getParent()) {
        for (const Instruction& instruction : instructions(function)) {
            const Primitive primitive = primitiveOf(instruction);
            found.groupIds |= primitive >= Primitive::GroupX && primitive <= Primitive::LocalZ;
            found.barriers |= primitive == Primitive::Barrier;
            found.localMemory |= primitive == Primitive::LocalMemory;
            found.subGroups |= isSubGroupOperation(instruction);
            found.ordersMemory |= ordersMemory(instruction);
        }
    }
    return found;
}

} // namespace weft::compiler
