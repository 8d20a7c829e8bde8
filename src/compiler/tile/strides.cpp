// The rules by which strides pass through integer and pointer arithmetic.
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/shape.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr unsigned floatDepth = 6;

/// Strides wrap like the values that they describe.
using Wrapping = std::uint64_t;

unsigned bitsOf(const Value& value) {
    return value.getType()->isPointerTy() ? 64 : value.getType()->getIntegerBitWidth();
}

/// LLVM moves the constant of `a[i + 1]` into a step of its own, and then no longer claims that `a + i` is in bounds.
bool isNearlyInBounds(const GEPOperator& step) {
    return step.isInBounds() || all_of(step.users(), [&](const User* user) {
               const auto* next = dyn_cast<GEPOperator>(user);
               APInt offset(64, 0);
               if (!next)
                   return getLoadStorePointerOperand(user) == &step;
               return isa<Instruction>(next) &&
                      next->accumulateConstantOffset(cast<Instruction>(next)->getDataLayout(), offset) &&
                      offset.isSignedIntN(20) && isNearlyInBounds(*next);
           });
}

/// Whether a step of 1 in one operand of a floating-point operation mostly moves the result by 1.
bool keepsSlope(const Instruction& operation, unsigned operand) {
    const auto* call = dyn_cast<IntrinsicInst>(&operation);
    if (!call)
        return operation.getOpcode() == Instruction::FAdd || isa<FreezeInst>(operation) ||
               (operation.getOpcode() == Instruction::FSub && operand == 0);
    if (call->getIntrinsicID() == Intrinsic::fma)
        return operand == 2;
    return is_contained(
        {Intrinsic::floor, Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimumnum, Intrinsic::maximumnum},
        call->getIntrinsicID());
}

class Rules {
public:
    Rules(const Instruction& instruction, unsigned width, function_ref<Shape(const Value*)> shapeOf)
        : instruction_(instruction), width_(width), shapeOf_(shapeOf) {
        for (const Value* operand : instruction.operands()) {
            const Shape shape = shapeOf(operand);
            result_.shape.kind = std::max(result_.shape.kind, shape.kind);
            result_.shape.period = std::min(result_.shape.period, shape.period);
        }
    }

    Derivation derive() {
        const Type* type = instruction_.getType();
        const bool tracked = type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
        if (!result_.shape.patterned() || !tracked || !apply() || (type->isIntegerTy(1) && result_.shape.stride != 0))
            return {.shape = {.kind = Shape::Arbitrary}};
        Shape& shape = result_.shape;
        shape.aligned = shape.aligned && shape.stride > 0 && isPowerOf2_64(shape.stride);
        if (result_.guessed)
            shape.kind = Shape::Likely;
        if (shape.kind == Shape::Linear && shape.stride == 0)
            shape = {};
        return result_;
    }

private:
    [[nodiscard]] Shape operand(unsigned index) const { return shapeOf_(instruction_.getOperand(index)); }

    [[nodiscard]] const APInt* constant(unsigned index) const {
        const APInt* value = nullptr;
        return match(instruction_.getOperand(index), m_APInt(value)) ? value : nullptr;
    }

    bool exactly(Wrapping stride, bool aligned = false) {
        result_.shape.stride = SignExtend64(stride, bitsOf(instruction_));
        result_.shape.aligned = aligned;
        return true;
    }

    /// The test of a guess looks at the first and last lanes only, so no operand may come round again between them.
    [[nodiscard]] bool spansAreShort() const {
        return all_of(instruction_.operands(), [&](const Value* value) {
            const std::int64_t stride = shapeOf_(value).stride;
            return stride == 0 || (isInt<48>(stride) && isIntN(bitsOf(*value) - 1, stride * width_));
        });
    }

    bool probably(std::int64_t stride) {
        result_.guessed = true;
        return spansAreShort() && exactly(stride);
    }

    /// For an operation that keeps to `stride` while its first operand stays between two multiples of `block`.
    bool withinBlocks(std::int64_t stride, std::uint64_t block, bool isUnsigned = true) {
        const Shape source = operand(0);
        const std::uint64_t lanes = block / std::abs(source.stride);
        result_.shape.period = std::min<std::uint64_t>(result_.shape.period, lanes);
        if (isUnsigned && source.aligned && block % (source.stride * width_) == 0)
            return exactly(stride, true);
        return lanes / width_ >= 2 && probably(stride);
    }

    bool apply() {
        const bool strided = any_of(instruction_.operands(), [&](const Value* v) { return shapeOf_(v).stride != 0; });
        if (!strided)
            return exactly(0);
        switch (instruction_.getOpcode()) {
        case Instruction::Add: return sum(1);
        case Instruction::Sub: return sum(-1);
        case Instruction::Mul: return constant(1) && scaled(constant(1)->getZExtValue());
        case Instruction::Shl: return constant(1) && scaled(Wrapping{1} << constant(1)->getLimitedValue(63));
        case Instruction::Trunc: return exactly(operand(0).stride, operand(0).aligned);
        case Instruction::ZExt:
        case Instruction::SExt: return extension();
        case Instruction::Freeze: return exactly(operand(0).stride, operand(0).aligned);
        case Instruction::AddrSpaceCast: return exactly(operand(0).stride);
        case Instruction::PtrToInt:
        case Instruction::IntToPtr: return bitsOf(*instruction_.getOperand(0)) == 64 && exactly(operand(0).stride);
        case Instruction::GetElementPtr: return address();
        case Instruction::Or: return cast<PossiblyDisjointInst>(instruction_).isDisjoint() ? sum(1) : bitwise();
        case Instruction::And:
        case Instruction::Xor: return bitwise();
        case Instruction::LShr:
        case Instruction::AShr:
        case Instruction::UDiv:
        case Instruction::SDiv: return quotient();
        case Instruction::URem:
        case Instruction::SRem: return remainder();
        case Instruction::ICmp: return comparison();
        case Instruction::Select: return choice(operand(1).stride, operand(2).stride, true);
        case Instruction::Call: return intrinsic();
        default: return false;
        }
    }

    bool sum(std::int64_t sign) {
        const Shape left = operand(0);
        const Shape right = operand(1);
        const auto keepsAlignment = [&](const Shape& strided, unsigned other) {
            return strided.aligned && operand(other).kind == Shape::Same &&
                   computeKnownBits(instruction_.getOperand(other), instruction_.getDataLayout())
                           .countMinTrailingZeros() >= Log2_64(strided.stride * width_);
        };
        return exactly(static_cast<Wrapping>(left.stride) + static_cast<Wrapping>(sign) * right.stride,
                       keepsAlignment(left, 1) || keepsAlignment(right, 0));
    }

    /// Aligned lanes all lie on one side of a bound that is aligned too.
    bool comparison() {
        const auto& test = cast<ICmpInst>(instruction_);
        if (!test.getOperand(0)->getType()->isIntegerTy())
            return false;
        const Shape left = operand(0);
        if (!left.aligned || operand(1).kind != Shape::Same || test.isEquality() || !spansAreShort())
            return probably(0);
        const KnownBits bound = computeKnownBits(test.getOperand(1), test.getDataLayout());
        const bool boundIsAbove = ICmpInst::isLT(test.getPredicate()) || ICmpInst::isGE(test.getPredicate());
        const unsigned alignedBits = boundIsAbove ? bound.countMinTrailingZeros() : bound.countMinTrailingOnes();
        return alignedBits >= Log2_64(left.stride * width_) ? exactly(0) : probably(0);
    }

    bool scaled(Wrapping factor) { return exactly(factor * operand(0).stride, operand(0).aligned); }

    /// Lanes that are all non-negative cannot have wrapped. An inactive first lane may then be just below zero, which
    /// is why the widener sign-extends it.
    bool extension() {
        const Shape source = operand(0);
        const bool nonNegative = (isa<ZExtInst>(instruction_) && instruction_.hasNonNeg()) ||
                                 isKnownNonNegative(instruction_.getOperand(0), instruction_.getDataLayout());
        if (spansAreShort() && (source.aligned || (nonNegative && source.stride > 0)))
            return exactly(source.stride, source.aligned);
        const unsigned bits = bitsOf(*instruction_.getOperand(0));
        // A signed value also breaks its pattern halfway round.
        const unsigned steadyBits = isa<SExtInst>(instruction_) ? bits - 1 : bits;
        return bits < 32 ? withinBlocks(source.stride, Wrapping{1} << steadyBits) : probably(source.stride);
    }

    bool address() {
        const auto& step = cast<GetElementPtrInst>(instruction_);
        result_.shape.kind = operand(0).kind;
        Wrapping stride = operand(0).stride;
        for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
            if (index.isStruct())
                continue;
            const Value* narrow = narrowIndex(step, *index.getOperand());
            const Shape shape = shapeOf_(narrow ? narrow : index.getOperand());
            if (shape.stride != 0 && (narrow ? !isInt<16>(shape.stride) : bitsOf(*index.getOperand()) != 64))
                return false;
            result_.shape.kind = std::max(result_.shape.kind, shape.kind);
            stride += static_cast<Wrapping>(shape.stride) * index.getSequentialElementStride(step.getDataLayout());
        }
        return exactly(stride);
    }

    bool bitwise() {
        if ((operand(0).stride != 0) == (operand(1).stride != 0))
            return false;
        const unsigned side = operand(0).stride != 0 ? 0 : 1;
        const std::int64_t stride = operand(side).stride;
        const bool isAnd = instruction_.getOpcode() == Instruction::And;
        const APInt* mask = constant(1);
        if (!mask) {
            // `x & (n - 1)` keeps the low bits, and `x & ~(n - 1)` or `x & -n` clears them.
            const Value* other = instruction_.getOperand(1 - side);
            return probably(isAnd && (match(other, m_Not(m_Value())) || match(other, m_Neg(m_Value()))) ? 0 : stride);
        }
        if (mask->isAllOnes() && instruction_.getOpcode() == Instruction::Xor)
            return exactly(-static_cast<Wrapping>(stride));

        const unsigned fixedBits = countr_zero(static_cast<Wrapping>(stride));
        const APInt moving = mask->ashr(fixedBits);
        if (!isAnd && moving[0])
            return false;
        const unsigned run = fixedBits + (moving[0] ? moving.countr_one() : moving.countr_zero());
        const bool found = withinBlocks(isAnd && !moving[0] ? 0 : stride, Wrapping{1} << std::min(run, 62U));
        result_.shape.aligned = result_.shape.aligned && isAnd;
        return found;
    }

    bool quotient() {
        const std::int64_t stride = operand(0).stride;
        if (operand(1).stride != 0)
            return false;
        if (!constant(1))
            return probably(0);
        if (!instruction_.isShift() && !constant(1)->isStrictlyPositive())
            return false;
        const std::int64_t divisor =
            instruction_.isShift() ? std::int64_t{1} << constant(1)->getLimitedValue(62) : constant(1)->getSExtValue();
        if (stride % divisor == 0)
            return operand(0).aligned && instruction_.isShift() && spansAreShort() ? exactly(stride / divisor, true)
                                                                                   : probably(stride / divisor);
        return withinBlocks(0, divisor, instruction_.getOpcode() != Instruction::SDiv);
    }

    bool remainder() {
        if (operand(1).stride != 0)
            return false;
        if (!constant(1))
            return probably(operand(0).stride);
        return constant(1)->isStrictlyPositive() && withinBlocks(operand(0).stride, constant(1)->getZExtValue(),
                                                                 instruction_.getOpcode() == Instruction::URem);
    }

    bool choice(std::int64_t a, std::int64_t b, bool sameChoiceInAllLanes) {
        if (a == b)
            return sameChoiceInAllLanes ? exactly(a) : probably(a);
        const std::optional<std::int64_t> usual = usualStride(a, b);
        return usual && (sameChoiceInAllLanes || a == 0 || b == 0) && instruction_.getType()->isIntegerTy() &&
               probably(*usual);
    }

    bool intrinsic() {
        const auto* call = dyn_cast<IntrinsicInst>(&instruction_);
        if (isa_and_nonnull<MinMaxIntrinsic>(call))
            return choice(operand(0).stride, operand(1).stride, false);
        return call && is_contained({Intrinsic::abs, Intrinsic::usub_sat}, call->getIntrinsicID()) &&
               operand(1).stride == 0 && probably(operand(0).stride);
    }

    const Instruction& instruction_;
    std::int64_t width_;
    function_ref<Shape(const Value*)> shapeOf_;
    Derivation result_;
};

} // namespace

Derivation deriveStride(const Instruction& instruction, unsigned width, function_ref<Shape(const Value*)> shapeOf) {
    return Rules(instruction, width, shapeOf).derive();
}

std::optional<std::int64_t> usualStride(std::int64_t a, std::int64_t b) {
    if (a == 0 || b == 0)
        return a == 0 ? b : a;
    return isInt<32>(a) && std::abs(a) == std::abs(b) ? std::optional(std::max(a, b)) : std::nullopt;
}

std::int64_t strideThroughFloats(const Value& real, function_ref<Shape(const Value*)> shapeOf) {
    const auto varies = [&](const Value* value) { return shapeOf(value).kind != Shape::Same; };
    const Value* value = &real;
    for (unsigned depth = 0; depth < floatDepth && !isa<SIToFPInst, UIToFPInst>(value); ++depth) {
        const auto* step = dyn_cast<Instruction>(value);
        if (!step || count_if(step->operands(), varies) != 1)
            return 0;
        const Use& source = *find_if(step->operands(), varies);
        if (!keepsSlope(*step, source.getOperandNo()))
            return 0;
        value = source;
    }
    return isa<SIToFPInst, UIToFPInst>(value) ? shapeOf(cast<User>(value)->getOperand(0)).stride : 0;
}

const Value* narrowIndex(const Value& pointer, const Value& index) {
    if (!isa<ZExtInst, SExtInst>(index) || !cast<User>(index).getOperand(0)->getType()->isIntegerTy(32))
        return nullptr;
    const Value* object = &pointer;
    while (const auto* step = dyn_cast<GEPOperator>(object)) {
        if (!isNearlyInBounds(*step))
            return nullptr;
        object = step->getPointerOperand();
    }
    return isSmallObject(*object) ? cast<User>(index).getOperand(0) : nullptr;
}

} // namespace weft::compiler
