#include "compiler/tile/flatten.hpp"

#include "compiler/optimize/passes.hpp"
#include "compiler/tile/shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The most instructions that one arm may have.
constexpr unsigned armBudget = 12;
constexpr unsigned nestingLimit = 8;

bool isCheap(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const bool slow = instruction.getOpcode() == Instruction::FDiv || instruction.isIntDivRem() ||
                      (call && (!isa<IntrinsicInst>(call) || call->getIntrinsicID() == Intrinsic::sqrt));
    return !slow && isMovable(instruction);
}

/// The block's last instruction before its branch, if that is a plain store.
StoreInst* closingStore(BasicBlock* block) {
    auto* store = dyn_cast_or_null<StoreInst>(block->getTerminator()->getPrevNode());
    return store && store->isSimple() && block->getSingleSuccessor() ? store : nullptr;
}

/// Where every way into a block ends by storing to one address, one store after the join needs no mask.
bool joinStores(BasicBlock& join) {
    const auto stores = to_vector(map_range(predecessors(&join), closingStore));
    const auto likeFirst = [&](const StoreInst* store) {
        return store && store->getPointerOperand() == stores.front()->getPointerOperand() &&
               store->isSameOperationAs(stores.front());
    };
    if (stores.size() < 2 || !stores.front() || !all_of(stores, likeFirst))
        return false;
    IRBuilder<> builder(&join, join.begin());
    PHINode* value = builder.CreatePHI(getLoadStoreType(stores.front()), stores.size());
    for (StoreInst* store : stores)
        value->addIncoming(store->getValueOperand(), store->getParent());
    for (StoreInst* store : drop_begin(stores))
        store->eraseFromParent();
    stores.front()->moveBefore(join.getFirstInsertionPt());
    stores.front()->setOperand(0, value);
    return true;
}

/// Moves an arm's work, but for a closing store, in front of the branch that leads to it.
bool hoistArm(BasicBlock& arm, BranchInst& branch) {
    Instruction* end = closingStore(&arm) ? closingStore(&arm) : arm.getTerminator();
    const auto work = make_range(arm.begin(), end->getIterator());
    if (work.empty() || !hasNItemsOrLess(work, armBudget) || !all_of(work, isCheap))
        return false;
    for (Instruction& instruction : make_early_inc_range(work)) {
        instruction.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
        instruction.moveBefore(branch.getIterator());
    }
    return true;
}

bool flattenInnermost(Function& body) {
    normalizeControl(body);
    const ControlTree tree(body);
    // Neighbouring work-items show which conditions depend on data, rather than on ids or arguments.
    const Shapes shapes(tree, {.tile = {.width = 2}});
    SmallVector<std::pair<BasicBlock*, BranchInst*>> arms;
    SmallVector<BasicBlock*> joins;
    for (const ControlTree::Node& node : tree.nodes()) {
        if (node.loop || !node.parent)
            continue;
        BasicBlock* from = node.block->getSinglePredecessor();
        auto* branch = from ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
        if (!from)
            joins.push_back(node.block);
        else if (branch && branch->isConditional() && !shapes.of(branch->getCondition()).patterned() &&
                 node.block->getSingleSuccessor() && tree.loops().getLoopFor(from) == tree.levelOf(node) &&
                 !isRare(node))
            arms.emplace_back(node.block, branch);
    }
    bool changed = false;
    for (const auto [arm, branch] : arms)
        changed |= hoistArm(*arm, *branch);
    for (BasicBlock* join : joins)
        changed |= joinStores(*join);
    return changed;
}

} // namespace

void flattenBranches(Function& body) {
    for (unsigned level = 0; level < nestingLimit && flattenInnermost(body); ++level)
        runPasses(body, "early-cse,simplifycfg,combine");
}

} // namespace weft::compiler
