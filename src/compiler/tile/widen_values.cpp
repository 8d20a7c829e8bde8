// Computations. Each is done once for every combination of lanes and rows that it depends on.
#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/shuffles.hpp"
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace weft::compiler {
using namespace llvm;
namespace {

bool isHint(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->isAssumeLikeIntrinsic() && call->getType()->isVoidTy();
}

std::optional<unsigned> constantIndex(const Value* index, const Type* vector) {
    const auto* constant = dyn_cast<ConstantInt>(index);
    const bool valid = constant && constant->getValue().ult(componentsOf(vector));
    return valid ? std::optional<unsigned>(constant->getZExtValue()) : std::nullopt;
}

} // namespace

void Widener::widen(const Instruction& instruction) {
    if (isHint(instruction))
        return;
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (mask_.empty() && !machine_.gpu && shapes_.runsDownRows(instruction)) {
        values_[&instruction] = accessDownRows(instruction);
        return;
    }
    Rows rows;
    for (unsigned row = 0; row < (shapes_.of(&instruction).byRow ? rows_ : 1); ++row) {
        temporariesInUse_ = 0;
        rows.push_back(widenRow(instruction, row));
    }
    values_[&instruction] = std::move(rows);
}

Widener::Row Widener::widenRow(const Instruction& instruction, unsigned row) {
    if (const std::optional<Row> result = widenPrimitive(instruction, row))
        return *result;
    const Shape shape = shapes_.of(&instruction);
    if (!isMovable(instruction) && shape.kind == Shape::Same && isa<LoadInst, StoreInst, CallInst>(instruction))
        return {.first = accessOnce(instruction, row)};

    Row result = shape.patterned() && !shapes_.isTestedByLane(instruction) ? widenPattern(instruction, row) : Row{};
    if (shape.exact())
        return result;
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        result.lanes = widenLoad(*load, row);
    else if (const auto* store = dyn_cast<StoreInst>(&instruction))
        widenStore(*store, row);
    else if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
        result.lanes = widenAtomic(*update, row);
    else if (const auto* call = dyn_cast<CallInst>(&instruction))
        result.lanes = widenIntrinsic(*call, row);
    else if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
        result.lanes = widenComponents(instruction, row);
    else if (instruction.isIntDivRem())
        result.lanes = widenDivision(instruction, row);
    else
        result.lanes = widenElementwise(instruction, row);
    return shapes_.isTestedByLane(instruction) ? testLanes(instruction, row, result.lanes) : result;
}

Value* Widener::widenElementwise(const Instruction& instruction, unsigned row) {
    if (!isa<UnaryInstruction, BinaryOperator, CmpInst, SelectInst, GetElementPtrInst>(instruction) ||
        (isa<GetElementPtrInst>(instruction) && instruction.getType()->isVectorTy()))
        return runEachLane(instruction, row);

    Instruction* copy = instruction.clone();
    copy->mutateType(wideType(instruction.getType()));
    copy->dropUnknownNonDebugMetadata();
    for (Use& use : copy->operands()) {
        const Value* operand = use.get();
        const bool chooses = isa<SelectInst>(copy) && use.getOperandNo() == 0 && !operand->getType()->isVectorTy();
        if (shapes_.of(operand).kind == Shape::Same && (chooses || isa<GetElementPtrInst>(copy)))
            use.set(firstOf(operand, row));
        else
            use.set(chooses ? spread(lanesOf(operand, row), instruction.getType()) : lanesOf(operand, row));
    }
    return builder_.Insert(copy, instruction.getName());
}

Value* Widener::widenIntrinsic(const CallInst& call, unsigned row) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (!isTriviallyVectorizable(id) || call.getType()->isStructTy())
        return runEachLane(call, row);
    SmallVector<Value*> arguments;
    for (const Use& argument : call.args()) {
        const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
        if (staysScalar && shapes_.of(argument).kind != Shape::Same)
            return runEachLane(call, row);
        arguments.push_back(staysScalar ? firstOf(argument, row) : lanesOf(argument, row));
    }
    return builder_.CreateIntrinsic(wideType(call.getType()), id, arguments, {}, call.getName());
}

Value* Widener::widenDivision(const Instruction& division, unsigned row) {
    const unsigned bits = division.getType()->getScalarSizeInBits();
    if (isSafeToSpeculativelyExecute(&division) && isa<Constant>(division.getOperand(1)))
        return widenElementwise(division, row);
    if (bits == 64 && !machine_.gpu && !division.getType()->isVectorTy())
        return widenLongDivision(division, row);
    if (bits > 32 || machine_.gpu)
        return runEachLane(division, row);

    // Vector units do not divide integers, but a quotient in floating point of twice the width truncates exactly.
    const bool isSigned = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
    Value* dividend = lanesOf(division.getOperand(0), row);
    Value* divisor = lanesOf(division.getOperand(1), row);
    Type* real = dividend->getType()->getWithNewType(bits <= 16 ? builder_.getFloatTy() : builder_.getDoubleTy());
    const auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
    Value* ratio =
        builder_.CreateFDiv(builder_.CreateCast(toReal, dividend, real), builder_.CreateCast(toReal, divisor, real));
    Value* quotient = builder_.CreateFreeze(
        builder_.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend->getType()));
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv)
        return quotient;
    return builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
}

/// A size_t seldom needs more bits than a double has. Put into the fraction of 2^52, it converts without the
/// instructions that AVX2 lacks.
Value* Widener::widenLongDivision(const Instruction& division, unsigned row) {
    constexpr unsigned fractionBits = 52;
    Value* dividend = builder_.CreateFreeze(lanesOf(division.getOperand(0), row));
    Value* divisor = builder_.CreateFreeze(lanesOf(division.getOperand(1), row));
    Value* large = builder_.CreateIsNotNull(builder_.CreateLShr(builder_.CreateOr(dividend, divisor), fractionBits));
    const auto inDoubles = [&] {
        Constant* lift = ConstantFP::get(wideType(builder_.getDoubleTy()), std::ldexp(1.0, fractionBits));
        Value* liftBits = builder_.CreateBitCast(lift, dividend->getType());
        const auto toReal = [&](Value* integer) {
            return builder_.CreateFSub(builder_.CreateBitCast(builder_.CreateOr(integer, liftBits), lift->getType()),
                                       lift);
        };
        Value* result =
            builder_.CreateUnaryIntrinsic(Intrinsic::trunc, builder_.CreateFDiv(toReal(dividend), toReal(divisor)));
        if (division.getOpcode() == Instruction::SRem || division.getOpcode() == Instruction::URem)
            result = builder_.CreateFSub(toReal(dividend), builder_.CreateFMul(result, toReal(divisor)));
        return builder_.CreateXor(builder_.CreateBitCast(builder_.CreateFAdd(result, lift), dividend->getType()),
                                  liftBits);
    };
    return branchOn(builder_.CreateNot(any(both(activeLanes(division, row), large))), inDoubles,
                    [&] { return runEachLane(division, row); });
}

Value* Widener::widenComponents(const Instruction& instruction, unsigned row) {
    const Value* source = instruction.getOperand(0);
    const int components = componentsOf(source->getType());
    const auto isNextLink = [&](const User* user) {
        return isa<InsertElementInst>(user) && constantIndex(user->getOperand(2), source->getType());
    };
    if (isa<InsertElementInst>(instruction) && isNextLink(&instruction) && all_of(instruction.users(), isNextLink))
        return nullptr; // The chain's last link does the work.
    if (const auto* insertion = dyn_cast<InsertElementInst>(&instruction))
        return constantIndex(insertion->getOperand(2), source->getType()) ? assemble(*insertion, row)
                                                                          : runEachLane(instruction, row);
    if (isa<ExtractElementInst>(instruction)) {
        const auto index = constantIndex(instruction.getOperand(1), source->getType());
        return index ? componentOf(builder_, lanesOf(source, row), components, *index, !machine_.gpu)
                     : runEachLane(instruction, row);
    }
    SmallVector<int> picks;
    for (int lane = 0; lane < static_cast<int>(width_); ++lane)
        for (const int pick : cast<ShuffleVectorInst>(instruction).getShuffleMask())
            picks.push_back(pick < 0 ? pick : (pick / components * width_ + lane) * components + pick % components);
    return builder_.CreateShuffleVector(lanesOf(source, row), lanesOf(instruction.getOperand(1), row), picks);
}

/// Interleaves all that a chain of insertions puts in at once.
Value* Widener::assemble(const InsertElementInst& last, unsigned row) {
    const unsigned components = componentsOf(last.getType());
    SmallVector<const Value*> inserted(components);
    const Value* rest = &last;
    for (; isa<InsertElementInst>(rest); rest = cast<User>(rest)->getOperand(0)) {
        const auto index = constantIndex(cast<User>(rest)->getOperand(2), last.getType());
        if (!index)
            break;
        if (!inserted[*index])
            inserted[*index] = cast<User>(rest)->getOperand(1);
    }
    SmallVector<Value*> parts;
    for (const auto [index, value] : enumerate(inserted))
        parts.push_back(value ? lanesOf(value, row)
                              : componentOf(builder_, lanesOf(rest, row), components, index, !machine_.gpu));
    return fromComponents(builder_, parts, !machine_.gpu);
}

std::optional<Widener::Row> Widener::widenPrimitive(const Instruction& instruction, unsigned row) {
    switch (primitiveOf(instruction)) {
    case Primitive::Lane: return Row{.first = builder_.getInt32(0)};
    case Primitive::Slot: return Row{.first = builder_.getInt32(row * width_)};
    case Primitive::Slots: return Row{.first = builder_.getInt32(rows_ * width_)};
    case Primitive::SubGroupBarrier: return Row{};
    case Primitive::Ballot: {
        Value* votes = both(activeLanes(instruction, row), lanesOf(instruction.getOperand(0), row));
        return Row{.first = builder_.CreateZExt(builder_.CreateBitCast(votes, builder_.getIntNTy(width_)),
                                                instruction.getType())};
    }
    case Primitive::Shuffle: break;
    default: return std::nullopt;
    }

    const Value* value = instruction.getOperand(0);
    const Value* source = instruction.getOperand(1);
    if (shapes_.of(value).uniform())
        return rowOf(value, row);
    Value* values = builder_.CreateFreeze(lanesOf(value, row));
    if (shapes_.of(source).uniform())
        return Row{.first =
                       builder_.CreateExtractElement(values, builder_.CreateAnd(firstOf(source, row), width_ - 1))};
    // Code generators recognise this as one permutation.
    Value* sources = builder_.CreateAnd(lanesOf(source, row), width_ - 1);
    Value* result = PoisonValue::get(values->getType());
    for (unsigned lane = 0; lane < width_; ++lane)
        result = builder_.CreateInsertElement(
            result, builder_.CreateExtractElement(values, builder_.CreateExtractElement(sources, lane)), lane);
    return Row{.lanes = result};
}

} // namespace weft::compiler
