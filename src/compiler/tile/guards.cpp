// Guards on an id become the bounds of the loop over work-items.
#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/regions.hpp"
#include "compiler/tile/shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr unsigned boundDepth = 8;

/// Every work-item stores the same shared values, so one is enough for those.
bool hasOwnEffect(const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    if (store && getUnderlyingObject(store->getPointerOperand()) == store->getFunction()->getArg(SharedAfter))
        return false;
    return instruction.mayWriteToMemory() || isSubGroupOperation(instruction);
}

bool isKnownBeforehand(const Value* value, unsigned depth = 0) {
    if (const auto* argument = dyn_cast<Argument>(value))
        return argument->getArgNo() > IdZ;
    const auto* instruction = dyn_cast<Instruction>(value);
    return !instruction ||
           (depth < boundDepth && isMovable(*instruction) && isSafeToSpeculativelyExecute(instruction) &&
            primitiveOf(*instruction) == Primitive::None &&
            all_of(
                instruction->operands(), [&](const Value* operand) { return isKnownBeforehand(operand, depth + 1); }));
}

class Limiter {
public:
    Limiter(IRBuilder<>& builder, Argument* id, Value* extent, ArrayRef<Value*> arguments)
        : builder_(builder), id_(id), limit_(builder.CreateZExt(extent, builder.getInt64Ty())), arguments_(arguments) {}

    /// Narrows the limit, given that effects need `condition` to be `wanted`.
    void require(Value* condition, bool wanted) {
        Value* a = nullptr;
        Value* b = nullptr;
        if (wanted ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                   : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
            require(a, wanted);
            require(b, wanted);
            return;
        }
        CmpPredicate found;
        if (!match(condition, m_c_ICmp(found, m_ZExtOrSelf(m_Specific(id_)), m_Value(b))) || !isKnownBeforehand(b))
            return;
        const CmpInst::Predicate predicate = wanted ? CmpInst::Predicate(found) : CmpInst::getInversePredicate(found);
        const bool inclusive = ICmpInst::isLE(predicate) || predicate == CmpInst::ICMP_EQ;
        if (!inclusive && !ICmpInst::isLT(predicate))
            return;
        const bool isSigned = CmpInst::isSigned(predicate);
        Value* bound = builder_.CreateIntCast(builder_.CreateFreeze(copy(b)), limit_->getType(), isSigned);
        const Intrinsic::ID least = isSigned ? Intrinsic::smin : Intrinsic::umin;
        if (inclusive)
            bound = builder_.CreateAdd(builder_.CreateBinaryIntrinsic(least, bound, limit_), builder_.getInt64(1));
        limit_ = builder_.CreateBinaryIntrinsic(least, bound, limit_);
        limit_ = builder_.CreateBinaryIntrinsic(Intrinsic::smax, limit_, builder_.getInt64(1));
    }

    [[nodiscard]] Value* limit() const { return limit_; }

private:
    Value* copy(Value* value) {
        if (const auto* argument = dyn_cast<Argument>(value))
            return arguments_[argument->getArgNo()];
        const auto* instruction = dyn_cast<Instruction>(value);
        if (!instruction)
            return value;
        Instruction* copied = instruction->clone();
        copied->dropUnknownNonDebugMetadata();
        for (Use& operand : copied->operands())
            operand.set(copy(operand));
        return builder_.Insert(copied);
    }

    IRBuilder<>& builder_;
    Argument* id_;
    Value* limit_;
    ArrayRef<Value*> arguments_;
};

} // namespace

Value* emitItemLimit(IRBuilder<>& builder, Function& region, unsigned axis, Value* extent, ArrayRef<Value*> arguments) {
    const DominatorTree dominators(region);
    BasicBlock* effects = nullptr;
    for (BasicBlock& block : region)
        if (any_of(block, hasOwnEffect))
            effects = effects ? dominators.findNearestCommonDominator(effects, &block) : &block;
    if (!effects)
        return ConstantInt::get(extent->getType(), 1);

    Limiter limiter(builder, region.getArg(axis), extent, arguments);
    for (const DomTreeNode* node = dominators[effects]->getIDom(); node; node = node->getIDom()) {
        const auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
        for (unsigned way = 0; branch && branch->isConditional() && way < 2; ++way)
            if (dominators.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(way)), effects))
                limiter.require(branch->getCondition(), way == 0);
    }
    return builder.CreateTrunc(limiter.limit(), extent->getType());
}

} // namespace weft::compiler
