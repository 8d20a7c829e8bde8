// Control flow. A branch on which the tile agrees stays a branch. Otherwise both ways run, one after the other, each
// under a mask and only if some lane takes it, and a loop goes round while any lane is left in it.
#include "compiler/tile/widener.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Up to this many harmless instructions cost less than the test that would skip them.
constexpr unsigned idleBudget = 8;

bool isWorthRunningIdle(const ControlTree::Node& node) {
    const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
    if (node.loop || !node.children.empty() || isRare(node) || (branch && branch->isConditional()))
        return false;
    const auto work = make_range(node.block->getFirstNonPHIIt(), node.block->getTerminator()->getIterator());
    return hasNItemsOrLess(work, idleBudget) && all_of(work, [](const Instruction& instruction) {
               return isMovable(instruction) && !instruction.isIntDivRem();
           });
}

} // namespace

void Widener::emit(const Node& node, const Mask& mask) {
    for (const Node* child : node.children)
        declareVariables(*child, mask);
    if (node.loop)
        emitLoop(node, mask);
    else
        emitBlock(node, mask);
    for (const Node* child : node.children)
        emitIfReached(*child, mask);
}

void Widener::emitIfReached(const Node& node, const Mask& parentMask) {
    if (node.certain) {
        emit(node, parentMask);
        return;
    }
    const Mask variable = arrivals_.lookup(&node);
    if (variable.empty())
        return; // A uniform branch has taken care of it.

    const Mask arrived = readMask(variable);
    const bool divergent = static_cast<bool>(shapes_.divergence(node));
    if (divergent && isWorthRunningIdle(node)) {
        const SaveAndRestore idle(speculating_, true);
        emit(node, arrived);
        return;
    }
    BasicBlock* run = newBlock(node.block->getName());
    BasicBlock* after = newBlock(node.block->getName() + ".after");
    builder_.CreateCondBr(divergent ? any(builder_.CreateOr(arrived)) : arrived.front(), run, after,
                          isRare(node) ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr);
    builder_.SetInsertPoint(run);
    emit(node, divergent ? arrived : parentMask);
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
}

void Widener::emitLoop(const Node& node, const Mask& mask) {
    const Axes divergence = shapes_.divergence(*node.loop);
    BasicBlock* head = newBlock(node.block->getName());
    BasicBlock* end = newBlock(node.block->getName() + ".end");
    loopEnds_[node.loop] = end;
    Mask repeat;
    if (divergence) {
        repeat = repeats_[node.loop] = newMaskVariable(divergence.rows || mask.size() > 1);
        addToMask(repeat, mask);
    }
    builder_.CreateBr(head);
    builder_.SetInsertPoint(head);

    const Mask inside = divergence ? readMask(repeat) : mask;
    for (Value* row : repeat)
        builder_.CreateStore(Constant::getNullValue(inside.front()->getType()), row);
    emit(tree_.nodeOf(node.block), inside);

    if (divergence)
        builder_.CreateCondBr(any(builder_.CreateOr(readMask(repeat))), head, end);
    else
        builder_.CreateBr(head);
    builder_.SetInsertPoint(end);
}

void Widener::emitBlock(const Node& node, const Mask& mask) {
    mask_ = mask;
    for (const Instruction& instruction : drop_end(*node.block)) {
        if (const auto* phi = dyn_cast<PHINode>(&instruction))
            readPhi(*phi);
        else if (!values_.contains(&instruction))
            widen(instruction);
    }

    const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
    if (!branch)
        return;
    if (branch->isUnconditional()) {
        takeEdge(node.block, branch->getSuccessor(0), mask);
        return;
    }
    const Value* condition = branch->getCondition();
    const Shape shape = shapes_.of(condition);
    if (shape.uniform()) {
        emitUniformBranch(node, *branch, mask);
        return;
    }
    const auto apart = [&] { return emitDivergentBranch(node, *branch, mask), nullptr; };
    if (!node.exits || shape.kind != Shape::Likely || shape.byRow) {
        apart();
        return;
    }
    // In most rounds of a loop such as `for (i = id; i < n; i += step)`, nobody leaves, and no mask changes.
    const unsigned staying = tree_.levelOf(node)->contains(branch->getSuccessor(0)) ? 0 : 1;
    Value* first = firstOf(condition, 0);
    branchOn(
        both(holdsOf(condition, 0), builder_.CreateFreeze(staying == 0 ? first : builder_.CreateNot(first))),
        [&] { return takeEdge(node.block, branch->getSuccessor(staying), mask), nullptr; }, apart);
}

void Widener::emitDivergentBranch(const Node& node, const BranchInst& branch, const Mask& mask) {
    const bool byRow = shapes_.of(branch.getCondition()).byRow || mask.size() > 1;
    std::array<Mask, 2> ways;
    for (unsigned row = 0; row < (byRow ? rows_ : 1); ++row) {
        Value* active = lanesNeeding(mask, true, row);
        Value* taken = lanesOf(branch.getCondition(), row);
        ways[0].push_back(both(active, taken));
        ways[1].push_back(both(active, builder_.CreateNot(taken)));
    }
    for (unsigned way = 0; way < 2; ++way) {
        // With one way out, a lane's last visit here is the one that counts, so all may write their results each time.
        const Loop* loop = tree_.levelOf(node);
        const BasicBlock* target = branch.getSuccessor(way);
        const bool onlyExit = loop && loop->getExitBlock() == target && loop->getExitingBlock() &&
                              loop->getParentLoop() == tree_.loops().getLoopFor(target) &&
                              tree_.entryOf(target).certain;
        takeEdge(node.block, target, onlyExit ? mask : ways[way]);
    }
}

void Widener::emitUniformBranch(const Node& node, const BranchInst& branch, const Mask& mask) {
    const std::array ways = {newBlock(branch.getSuccessor(0)->getName()), newBlock(branch.getSuccessor(1)->getName())};
    BasicBlock* after = newBlock(node.block->getName() + ".after");
    builder_.CreateCondBr(firstOf(branch.getCondition(), 0), ways[0], ways[1],
                          branch.getMetadata(LLVMContext::MD_prof));
    for (unsigned way = 0; way < 2; ++way) {
        const BasicBlock* target = branch.getSuccessor(way);
        builder_.SetInsertPoint(ways[way]);
        takeEdge(node.block, target, mask);
        const Node& next = tree_.entryOf(target);
        if (next.parent == &node && next.predecessors.size() == 1) {
            arrivals_.erase(&next);
            emit(next, mask);
        }
        builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
}

/// Runs where the node's parent starts, so that nothing is carried over from an earlier round of a loop.
void Widener::declareVariables(const Node& node, const Mask& parentMask) {
    const Axes divergence = shapes_.divergence(node);
    if (!node.certain && divergence) {
        arrivals_[&node] = newMaskVariable(divergence.rows || parentMask.size() > 1);
    } else if (!node.certain) {
        AllocaInst* flag = newVariable(builder_.getInt1Ty());
        builder_.CreateStore(builder_.getFalse(), flag);
        arrivals_[&node] = {flag};
    }

    const auto declare = [&](bool needed, Type* type) -> Value* {
        AllocaInst* variable = needed ? newVariable(type) : nullptr;
        if (needed)
            builder_.CreateStore(PoisonValue::get(type), variable);
        return variable;
    };
    for (const PHINode& phi : node.block->phis()) {
        Shape shape = shapes_.of(&phi);
        if (shapes_.isTestedByLane(phi))
            shape.kind = Shape::Arbitrary;
        for (unsigned row = 0; row < (shape.byRow ? rows_ : 1); ++row)
            phiVariables_[&phi].push_back({.first = declare(shape.patterned(), phi.getType()),
                                           .lanes = declare(!shape.exact(), wideType(phi.getType())),
                                           .holds = declare(shape.kind == Shape::Likely, builder_.getInt1Ty())});
    }
}

void Widener::takeEdge(const BasicBlock* from, const BasicBlock* to, const Mask& mask) {
    const LoopInfo& loops = tree_.loops();
    const bool blends = static_cast<bool>(shapes_.divergence(tree_.nodeOf(to)));
    for (const PHINode& phi : to->phis())
        assign(phi, phi.getIncomingValueForBlock(from), blends ? &mask : nullptr);

    if (tree_.isBackEdge(from, to)) {
        addToMask(repeats_.lookup(loops.getLoopFor(to)), mask);
        return;
    }
    const Node& next = tree_.entryOf(to);
    if (!next.certain && shapes_.divergence(next))
        addToMask(arrivals_.at(&next), mask);
    else if (!next.certain)
        builder_.CreateStore(builder_.getTrue(), arrivals_.at(&next).front());

    const Loop* left = nullptr;
    for (const Loop* loop = loops.getLoopFor(from); loop && !loop->contains(to) && !shapes_.divergence(*loop);
         loop = loop->getParentLoop())
        left = loop;
    if (left) {
        builder_.CreateBr(loopEnds_.at(left));
        builder_.SetInsertPoint(newBlock("unreached"));
    }
}

void Widener::readPhi(const PHINode& phi) {
    const auto read = [&](Value* variable) -> Value* {
        return variable ? builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable) : nullptr;
    };
    for (const auto [row, variable] : enumerate(phiVariables_.at(&phi))) {
        const Row value{.first = read(variable.first), .lanes = read(variable.lanes), .holds = read(variable.holds)};
        values_[&phi].push_back(shapes_.isTestedByLane(phi) ? testLanes(phi, row, value.lanes) : value);
    }
}

void Widener::assign(const PHINode& phi, const Value* value, const Mask* blend) {
    if (isa<UndefValue>(value) && blend)
        return;
    const Rows& variables = phiVariables_.at(&phi);
    for (const auto [row, variable] : enumerate(variables)) {
        Value* mask = blend ? lanesNeeding(*blend, variables.size() > 1, row) : nullptr;
        const auto set = [&](Value* target, Value* fresh, Value* where) {
            if (where)
                fresh = builder_.CreateSelect(where, fresh, builder_.CreateLoad(fresh->getType(), target));
            builder_.CreateStore(fresh, target);
        };
        if (variable.lanes)
            set(variable.lanes, lanesOf(value, row), mask ? spread(mask, phi.getType()) : nullptr);
        // A phi keeps a pattern only where whole rows come by one edge.
        if (variable.first)
            set(variable.first, firstOf(value, row), mask ? any(mask) : nullptr);
        if (variable.holds) {
            Value* holds = holdsOf(value, row);
            set(variable.holds, holds ? holds : builder_.getTrue(), mask ? any(mask) : nullptr);
        }
    }
}

void Widener::testAssumptions() {
    const SaveAndRestore ahead(speculating_, true);
    Value* hold = nullptr;
    for (const Instruction* assumed : shapes_.assumptions()) {
        bool byRow = false;
        for (const Value* operand : assumed->operands()) {
            emitAhead(operand);
            byRow |= shapes_.of(operand).byRow;
        }
        const Shape shape = shapes_.of(assumed);
        Rows rows;
        for (unsigned row = 0; row < (byRow ? rows_ : 1); ++row) {
            Value* first = firstLane(*assumed, row);
            if (shapes_.isGuessed(*assumed))
                hold = both(hold, testGuess(*assumed, row, first, shape.stride));
            // A clamp that keeps its operand's stride has not touched it. Without it, nearby accesses can be shared.
            if (isa<MinMaxIntrinsic>(assumed) && shapes_.isGuessed(*assumed) && shape.stride != 0)
                for (unsigned side = 0; side < 2; ++side)
                    if (shapes_.of(assumed->getOperand(side)).stride == 0)
                        first = firstOf(assumed->getOperand(1 - side), row);
            if (shape.byRow || row == 0)
                rows.push_back({.first = first});
            else
                hold = both(hold, builder_.CreateICmpEQ(first, rows.front().first));
        }
        values_[assumed] = rows;
    }
    if (!hold)
        return;
    BasicBlock* regular = newBlock("regular");
    BasicBlock* irregular = newBlock("irregular");
    builder_.CreateCondBr(builder_.CreateFreeze(hold), regular, irregular);
    IRBuilder<>(irregular).CreateRet(builder_.getFalse());
    builder_.SetInsertPoint(regular);
}

void Widener::emitAhead(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || values_.contains(value))
        return;
    for (const Value* operand : instruction->operands())
        emitAhead(operand);
    widen(*instruction);
}

Widener::Mask Widener::newMaskVariable(bool byRow) {
    Type* type = wideType(builder_.getInt1Ty());
    Mask variable;
    for (unsigned row = 0; row < (byRow ? rows_ : 1); ++row) {
        variable.push_back(newVariable(type));
        builder_.CreateStore(Constant::getNullValue(type), variable.back());
    }
    return variable;
}

Widener::Mask Widener::readMask(const Mask& variable) {
    Mask mask;
    for (Value* row : variable)
        mask.push_back(builder_.CreateLoad(cast<AllocaInst>(row)->getAllocatedType(), row));
    return mask;
}

void Widener::addToMask(const Mask& variable, const Mask& mask) {
    for (const Mask old = readMask(variable); const auto [row, before] : enumerate(old)) {
        Value* added = lanesNeeding(mask, old.size() > 1, row);
        builder_.CreateStore(added ? builder_.CreateOr(added, before) : Constant::getAllOnesValue(before->getType()),
                             variable[row]);
    }
}

AllocaInst* Widener::newVariable(Type* type) {
    return variables_.emplace_back(new AllocaInst(type, 0, "", wide_.getEntryBlock().begin()));
}

} // namespace weft::compiler
