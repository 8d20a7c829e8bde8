// LLVM writes `if (c) sum += x` as `sum += c ? x : 0`. A GPU does the first in one predicated instruction.
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::cuda {
using namespace llvm;
using namespace PatternMatch;
namespace {

/// The back end would make two selects of one whose condition it knows to be a conjunction.
Value* hideConjunction(IRBuilder<>& builder, Value* condition) {
    Value* first = nullptr;
    Value* second = nullptr;
    if (!match(condition, m_LogicalAnd(m_Value(first), m_Value(second))))
        return condition;
    Type* flag = condition->getType();
    const auto both =
        InlineAsm::get(FunctionType::get(flag, {flag, flag}, false), "and.pred $0, $1, $2;", "=b,b,b", false);
    CallInst* call = builder.CreateCall(both, {first, builder.CreateFreeze(second)});
    call->setDoesNotAccessMemory();
    return call;
}

/// False unless that operand is a choice between something and the operation's identity.
bool predicate(BinaryOperator& update, unsigned side) {
    auto* choice = dyn_cast<SelectInst>(update.getOperand(side));
    const Constant* identity = ConstantExpr::getBinOpIdentity(update.getOpcode(), update.getType(), side == 1);
    if (!choice || !choice->hasOneUse() || (choice->getTrueValue() != identity && choice->getFalseValue() != identity))
        return false;
    const unsigned idle = choice->getTrueValue() == identity ? 1 : 2;
    IRBuilder<> builder(&update);
    choice->setCondition(hideConjunction(builder, choice->getCondition()));
    choice->moveAfter(&update);
    update.setOperand(side, choice->getOperand(3 - idle));
    update.replaceAllUsesWith(choice);
    choice->setOperand(idle, update.getOperand(1 - side));
    choice->setOperand(3 - idle, &update);
    return true;
}

} // namespace

void predicateUpdates(Function& entry) {
    for (Instruction& instruction : instructions(entry))
        // A sum of floats may change a NaN's bits, and a division may not be done where it was not.
        if (auto* update = dyn_cast<BinaryOperator>(&instruction);
            update && update->getType()->isIntegerTy() && !update->isIntDivRem() && !predicate(*update, 1))
            predicate(*update, 0);
}

} // namespace weft::cuda
