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

struct Bound {
    Value* value;
    bool inclusive;
    bool isSigned;
};

/// Adds the upper bounds on `id` that hold where `condition` is `wanted`.
void addBounds(Value* condition, bool wanted, Argument* id, SmallVectorImpl<Bound>& bounds) {
    Value* a = nullptr;
    Value* b = nullptr;
    if (wanted ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
               : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
        addBounds(a, wanted, id, bounds);
        addBounds(b, wanted, id, bounds);
        return;
    }
    CmpPredicate found;
    if (!match(condition, m_c_ICmp(found, m_ZExtOrSelf(m_Specific(id)), m_Value(b))) || !isKnownBeforehand(b))
        return;
    const CmpInst::Predicate predicate = wanted ? CmpInst::Predicate(found) : CmpInst::getInversePredicate(found);
    const bool inclusive = ICmpInst::isLE(predicate) || predicate == CmpInst::ICMP_EQ;
    if (inclusive || ICmpInst::isLT(predicate))
        bounds.push_back({.value = b, .inclusive = inclusive, .isSigned = CmpInst::isSigned(predicate)});
}

SmallVector<Bound> boundsOn(Function& region, unsigned axis) {
    const DominatorTree dominators(region);
    BasicBlock* effects = nullptr;
    for (BasicBlock& block : region)
        if (any_of(block, hasOwnEffect))
            effects = effects ? dominators.findNearestCommonDominator(effects, &block) : &block;
    Argument* id = region.getArg(axis);
    if (!effects)
        return {{.value = ConstantInt::get(id->getType(), 0), .inclusive = true, .isSigned = false}};

    SmallVector<Bound> bounds;
    for (const DomTreeNode* node = dominators[effects]->getIDom(); node; node = node->getIDom()) {
        const auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
        for (unsigned way = 0; branch && branch->isConditional() && way < 2; ++way)
            if (dominators.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(way)), effects))
                addBounds(branch->getCondition(), way == 0, id, bounds);
    }
    return bounds;
}

} // namespace

ItemLimit findItemLimit(Function& region, unsigned axis) {
    ItemLimit limit;
    for (const Bound& bound : boundsOn(region, axis)) {
        const auto* constant = dyn_cast<ConstantInt>(bound.value);
        limit.varies |= !constant;
        if (constant)
            limit.most =
                std::clamp<std::uint64_t>(constant->getLimitedValue(UINT32_MAX) + bound.inclusive, 1, limit.most);
    }
    return limit;
}

Value* emitItemLimit(IRBuilder<>& builder, Function& region, unsigned axis, Value* extent, ArrayRef<Value*> arguments) {
    Value* limit = builder.CreateZExt(extent, builder.getInt64Ty());
    for (const Bound& bound : boundsOn(region, axis)) {
        Value* value = copyComputation(builder, bound.value, arguments);
        value = builder.CreateIntCast(isa<Constant>(value) ? value : builder.CreateFreeze(value), limit->getType(),
                                      bound.isSigned);
        const Intrinsic::ID least = bound.isSigned ? Intrinsic::smin : Intrinsic::umin;
        if (bound.inclusive)
            value = builder.CreateAdd(builder.CreateBinaryIntrinsic(least, value, limit), builder.getInt64(1));
        limit = builder.CreateBinaryIntrinsic(Intrinsic::smax, builder.CreateBinaryIntrinsic(least, value, limit),
                                              builder.getInt64(1));
    }
    return builder.CreateTrunc(limit, extent->getType());
}

Value* copyComputation(IRBuilder<>& builder, Value* value, ArrayRef<Value*> arguments) {
    if (const auto* argument = dyn_cast<Argument>(value); argument && !arguments.empty())
        return arguments[argument->getArgNo()];
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction)
        return value;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands())
        operand.set(copyComputation(builder, operand, arguments));
    // The caller's own memory is no constant to the caller.
    if (!arguments.empty())
        copy->dropUnknownNonDebugMetadata();
    return builder.Insert(copy);
}

} // namespace weft::compiler
