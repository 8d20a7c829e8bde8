// Pins down the arithmetic that OpenCL C leaves open.
#include "compiler/frontend/inexact_division.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr StringLiteral approximateDivision = "__weft_approx_full_divide";

void replace(Instruction& instruction, Value* value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
}

/// The guard looks only at the divisor, so that a uniform divisor stays uniform.
void guard(BinaryOperator& division) {
    const bool isSigned = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
    const APInt* constant = nullptr;
    if (match(division.getOperand(1), m_APInt(constant)) && !constant->isZero() && !constant->isAllOnes())
        return;

    IRBuilder<> builder(&division);
    Value* divisor = builder.CreateFreeze(division.getOperand(1));
    Constant* one = ConstantInt::get(division.getType(), 1);
    if (!isSigned) {
        division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));
        return;
    }
    // The smallest integer divided by -1 traps too.
    Value* zeroOrMinusOne = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
    division.setOperand(1, builder.CreateSelect(zeroOrMinusOne, one, divisor));
    if (division.getOpcode() == Instruction::SDiv) {
        Value* minusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(division.getType()));
        builder.SetInsertPoint(division.getNextNode());
        Value* negated = builder.CreateNeg(&division);
        auto* result = builder.Insert(SelectInst::Create(minusOne, negated, &division));
        division.replaceUsesWithIf(result,
                                   [&](Use& use) { return use.getUser() != result && use.getUser() != negated; });
    }
}

/// Fuses a sum with a product, where the program allows that across statements.
void contract(BinaryOperator& sum) {
    for (unsigned side = 0; side < 2; ++side) {
        auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
        if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() ||
            !product->hasOneUse())
            continue;
        IRBuilder<> builder(&sum);
        Value* factor = product->getOperand(0);
        Value* addend = sum.getOperand(1 - side);
        if (sum.getOpcode() == Instruction::FSub) {
            Value*& subtrahend = side == 0 ? addend : factor;
            subtrahend = builder.CreateFNeg(subtrahend);
        }
        replace(sum, builder.CreateFMA(factor, product->getOperand(1), addend));
        return;
    }
}

/// Calls one of the GPU's approximations on floats, or on each component of vectors of them.
Value* callApproximation(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> operands) {
    const auto* vector = dyn_cast<FixedVectorType>(operands[0]->getType());
    if (!vector) {
        const SmallVector<Type*> types(operands.size(), builder.getFloatTy());
        Module& module = *builder.GetInsertBlock()->getModule();
        return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(types[0], types, false)),
                                  operands);
    }
    Value* result = operands[0];
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
        const auto components =
            to_vector(map_range(operands, [&](Value* operand) { return builder.CreateExtractElement(operand, i); }));
        result = builder.CreateInsertElement(result, callApproximation(builder, name, components), i);
    }
    return result;
}

/// Multiplies by the GPU's reciprocal, which is as exact as relaxed math requires.
void approximate(Instruction& division) {
    IRBuilder<> builder(&division);
    Value* factor = callApproximation(builder, "__weft_approx_reciprocal", division.getOperand(1));
    replace(division, builder.CreateFMul(division.getOperand(0), factor));
}

/// Multiplying by a constant's reciprocal is within 1.5 ulp, where that is a normal number.
void foldDivisor(CallInst& division) {
    const APFloat* divisor = nullptr;
    if (!match(division.getArgOperand(1), m_APFloat(divisor)))
        return;
    IRBuilder<> builder(&division);
    Value* dividend = division.getArgOperand(0);
    const APFloat reciprocal = APFloat(1.0F) / *divisor;
    replace(division, reciprocal.isNormal() && !isa<Constant>(dividend)
                          ? builder.CreateFMul(dividend, ConstantFP::get(division.getType(), reciprocal))
                          : builder.CreateFDiv(dividend, division.getArgOperand(1)));
}

void resolveMultiplyAdd(IntrinsicInst& call, bool fuse) {
    IRBuilder<> builder(&call);
    Value* a = call.getArgOperand(0);
    Value* b = call.getArgOperand(1);
    Value* c = call.getArgOperand(2);
    replace(call, fuse ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c));
}

} // namespace

void guardDivisions(Function& function) {
    for (Instruction& instruction : instructions(function))
        if (instruction.isIntDivRem())
            guard(cast<BinaryOperator>(instruction));
}

void approximateDivisions(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        // Relaxed math has quicker forms still.
        if (!instruction.hasMetadata(inexactTag) || instruction.hasApproxFunc())
            continue;
        IRBuilder<> builder(&instruction);
        Value* first = instruction.getOperand(0);
        replace(instruction, isa<CallInst>(instruction)
                                 ? callApproximation(builder, "__weft_approx_full_sqrt", first)
                                 : callApproximation(builder, approximateDivision, {first, instruction.getOperand(1)}));
    }
}

void settleArithmetic(Function& function, const Target& target) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (!isa<FPMathOperator>(instruction))
            continue;
        // A CPU computes on halves through floats, where fusing would round twice.
        const bool fuse = target.fma && (target.gpu || !instruction.getType()->getScalarType()->isHalfTy());
        const bool isSum = instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FSub;
        if (match(&instruction, m_Intrinsic<Intrinsic::fmuladd>()))
            resolveMultiplyAdd(cast<IntrinsicInst>(instruction), fuse);
        else if (fuse && isSum && instruction.hasAllowContract())
            contract(cast<BinaryOperator>(instruction));
        else if (target.gpu && instruction.getOpcode() == Instruction::FDiv && instruction.hasApproxFunc() &&
                 instruction.getType()->getScalarType()->isFloatTy())
            approximate(instruction);
        else if (auto* call = dyn_cast<CallInst>(&instruction);
                 call && call->getCalledOperand()->getName() == approximateDivision)
            foldDivisor(*call);
    }
    for (Instruction& instruction : instructions(function)) {
        if (isa<FPMathOperator>(instruction))
            instruction.copyFastMathFlags(FastMathFlags());
        instruction.setMetadata(LLVMContext::MD_fpmath, nullptr);
    }
    for (const Attribute attribute : function.getAttributes().getFnAttrs())
        if (attribute.isStringAttribute())
            function.removeFnAttr(attribute.getKindAsString());
}

} // namespace weft::compiler
