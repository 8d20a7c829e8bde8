// Values with a pattern across lanes: one scalar stands for them all, with a test where the pattern is a guess.
#include "compiler/tile/widener.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Whether the instruction is monotonic in the signed order of its operands, rather than the unsigned.
bool ordersAsSigned(const Instruction& instruction) {
    if (const auto* comparison = dyn_cast<ICmpInst>(&instruction))
        return !comparison->isUnsigned();
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction))
        return extreme->isSigned();
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
        return call->getIntrinsicID() == Intrinsic::abs;
    return is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, instruction.getOpcode());
}

void allowAnyOperands(Instruction& instruction) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::abs)
        call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
}

} // namespace

Widener::Row Widener::widenPattern(const Instruction& instruction, unsigned row) {
    const Shape shape = shapes_.of(&instruction);
    Row result{.first = firstLane(instruction, row)};
    if (shape.exact())
        return result;
    for (const Value* operand : instruction.operands()) {
        const Value* narrow = isa<GetElementPtrInst>(instruction) ? narrowIndex(instruction, *operand) : nullptr;
        result.holds = both(result.holds, holdsOf(narrow ? narrow : operand, row));
    }
    if (shapes_.isGuessed(instruction))
        result.holds =
            both(result.holds, builder_.CreateFreeze(testGuess(instruction, row, result.first, shape.stride)));
    return result;
}

Value* Widener::firstLane(const Instruction& instruction, unsigned row) {
    const bool strided = any_of(instruction.operands(), [&](const Value* v) { return shapes_.of(v).stride != 0; });
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (strided && disjoint && disjoint->isDisjoint())
        return builder_.CreateAdd(firstOf(instruction.getOperand(0), row), firstOf(instruction.getOperand(1), row));
    const Value* source = isa<ZExtInst>(instruction) ? instruction.getOperand(0) : nullptr;
    if (strided && source && !shapes_.isGuessed(instruction) && !shapes_.of(source).aligned)
        return builder_.CreateSExt(firstOf(source, row), instruction.getType());

    Instruction* first = copyWith(instruction, [&](const Value* operand) {
        const bool indexes = isa<GetElementPtrInst>(instruction) && shapes_.of(operand).kind != Shape::Same;
        const Value* narrow = indexes ? narrowIndex(instruction, *operand) : nullptr;
        return narrow ? builder_.CreateSExt(firstOf(narrow, row), operand->getType()) : firstOf(operand, row);
    });
    // What the flags promise, they promise only for work-items that really get here.
    const bool varies = any_of(instruction.operands(), [&](const Value* v) { return !shapes_.of(v).uniform(); });
    if (speculating_ || (varies && (!mask_.empty() || !shapes_.of(&instruction).exact())))
        allowAnyOperands(*first);
    return first;
}

Widener::Row Widener::testLanes(const Instruction& instruction, unsigned row, Value* lanes) {
    Value* frozen = builder_.CreateFreeze(lanes);
    Value* first = builder_.CreateExtractElement(frozen, std::uint64_t{0});
    Value* expected = builder_.CreateAdd(splat(first), steps(first->getType(), shapes_.of(&instruction).stride));
    Value* strays = both(activeLanes(instruction, row), builder_.CreateICmpNE(frozen, expected));
    return {.first = first, .lanes = lanes, .holds = builder_.CreateNot(any(strays))};
}

/// The first lane of a value that Span has seen through, whether or not that lane is active.
Value* Widener::computeFirst(const Value* value, unsigned row) {
    if (shapes_.of(value).exact())
        return firstOf(value, row);
    const auto& instruction = cast<Instruction>(*value);
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (disjoint && disjoint->isDisjoint())
        return builder_.CreateAdd(computeFirst(instruction.getOperand(0), row),
                                  computeFirst(instruction.getOperand(1), row));
    Instruction* first = copyWith(instruction, [&](const Value* operand) {
        const Value* narrow = isa<GetElementPtrInst>(instruction) ? narrowIndex(instruction, *operand) : nullptr;
        return narrow ? builder_.CreateSExt(computeFirst(narrow, row), operand->getType()) : computeFirst(operand, row);
    });
    allowAnyOperands(*first);
    return first;
}

Value* Widener::lastOf(const Value* value, unsigned row) {
    const std::int64_t span = shapes_.of(value).stride * (width_ - 1);
    Value* first = firstOf(value, row);
    return span == 0 ? first : builder_.CreateAdd(first, ConstantInt::getSigned(value->getType(), span));
}

// Each guessed operation is monotonic, or never steeper than its guess, so its two ends tell for all lanes between.
Value* Widener::testGuess(const Instruction& instruction, unsigned row, Value* first, std::int64_t stride) {
    const auto isStrided = [&](const Value* operand) { return shapes_.of(operand).stride != 0; };
    if (instruction.isBitwiseLogicOp()) {
        const unsigned side = isStrided(instruction.getOperand(0)) ? 0 : 1;
        const Value* source = instruction.getOperand(side);
        Type* type = source->getType();
        // The bits that change anywhere between the ends must all be kept, or all be cleared.
        Value* differing = builder_.CreateXor(firstOf(source, row), lastOf(source, row));
        Value* unchanged = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, differing, builder_.getTrue());
        Value* moving = builder_.CreateLShr(Constant::getAllOnesValue(type), unchanged);
        moving = builder_.CreateAnd(
            moving, ConstantInt::getSigned(type, shapes_.of(source).stride | -shapes_.of(source).stride));
        const bool keeps = instruction.getOpcode() == Instruction::And && stride != 0;
        return builder_.CreateICmpEQ(builder_.CreateAnd(moving, firstOf(instruction.getOperand(1 - side), row)),
                                     keeps ? moving : Constant::getNullValue(type));
    }

    Value* holds = nullptr;
    if (const auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && comparison->isEquality()) {
        const Value* a = comparison->getOperand(0);
        const Value* b = comparison->getOperand(1);
        for (const CmpInst::Predicate order : {CmpInst::ICMP_SLT, CmpInst::ICMP_SGT})
            holds = both(holds, builder_.CreateICmpEQ(builder_.CreateICmp(order, firstOf(a, row), firstOf(b, row)),
                                                      builder_.CreateICmp(order, lastOf(a, row), lastOf(b, row))));
    } else {
        Instruction* last = copyWith(instruction, [&](const Value* operand) { return lastOf(operand, row); });
        allowAnyOperands(*last);
        Value* expected = builder_.CreateAdd(first, ConstantInt::getSigned(first->getType(), stride * (width_ - 1)));
        holds = builder_.CreateICmpEQ(last, expected);
    }
    if (isa<CastInst, SelectInst>(instruction))
        return holds;
    for (const Value* operand : make_filter_range(instruction.operands(), isStrided)) {
        const CmpInst::Predicate rising = ordersAsSigned(instruction) ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
        const auto order = shapes_.of(operand).stride > 0 ? rising : CmpInst::getSwappedPredicate(rising);
        holds = both(holds, builder_.CreateICmp(order, firstOf(operand, row), lastOf(operand, row)));
    }
    return holds;
}

} // namespace weft::compiler
