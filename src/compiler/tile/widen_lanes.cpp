// What has no vector form runs once for each active lane, in order. Atomics on one address are combined instead.
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The fields of a struct result, or the result itself; none if nothing uses it.
SmallVector<Type*> resultFields(const Instruction& instruction) {
    if (instruction.use_empty())
        return {};
    auto* fields = dyn_cast<StructType>(instruction.getType());
    return fields ? to_vector(fields->elements()) : SmallVector<Type*>{instruction.getType()};
}

Value* field(IRBuilder<>& builder, Value* value, unsigned index) {
    return value->getType()->isStructTy() ? builder.CreateExtractValue(value, index) : value;
}

Value* withField(IRBuilder<>& builder, Value* whole, Value* value, unsigned index) {
    return whole->getType()->isStructTy() ? builder.CreateInsertValue(whole, value, index) : value;
}

/// The type that holds `type` in an array: vectors pack odd-sized integers, such as i1, bit by bit.
Type* storedType(Type* type) {
    const unsigned bits = type->getScalarSizeInBits();
    return type->isIntOrIntVectorTy() ? type->getWithNewBitWidth(std::max<unsigned>(8, PowerOf2Ceil(bits))) : type;
}

Intrinsic::ID reductionOf(AtomicRMWInst::BinOp operation) {
    switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    default: return Intrinsic::not_intrinsic;
    }
}

} // namespace

bool isCombinable(const AtomicRMWInst& update) {
    return reductionOf(update.getOperation()) != Intrinsic::not_intrinsic;
}

Value* Widener::runEachLane(const Instruction& instruction, unsigned row) {
    Value* mask = activeLanes(instruction, row);
    return machine_.gpu ? unrollOverLanes(instruction, row, mask) : loopOverLanes(instruction, row, mask);
}

/// Passes operands and results through arrays, so that the code is as short for 64 lanes as for 4.
Value* Widener::loopOverLanes(const Instruction& instruction, unsigned row, Value* mask) {
    SmallDenseMap<const Value*, Value*> arrays;
    for (const Value* operand : instruction.operands()) {
        if (shapes_.of(operand).kind == Shape::Same || arrays.contains(operand))
            continue;
        Type* stored = wideType(storedType(operand->getType()));
        arrays[operand] = newTemporary(stored);
        builder_.CreateAlignedStore(builder_.CreateZExt(lanesOf(operand, row), stored), arrays[operand], Align(64));
    }
    const SmallVector<Type*> fields = resultFields(instruction);
    const auto results =
        to_vector(map_range(fields, [&](Type* type) { return newTemporary(wideType(storedType(type))); }));

    Type* bits = builder_.getIntNTy(width_);
    // Under a mask this holds the lanes still to do, and otherwise their number.
    Value* pending = mask ? builder_.CreateBitCast(mask, bits) : builder_.getInt64(width_);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* head = newBlock("lane");
    BasicBlock* after = newBlock("lane.end");
    builder_.CreateCondBr(builder_.CreateIsNotNull(pending), head, after);
    builder_.SetInsertPoint(head);
    PHINode* left = builder_.CreatePHI(pending->getType(), 2);
    Value* lane =
        mask ? builder_.CreateZExtOrTrunc(builder_.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder_.getTrue()),
                                          builder_.getInt64Ty())
             : builder_.CreateSub(pending, left);
    const auto place = [&](Value* array, Type* stored) {
        return builder_.CreateGEP(ArrayType::get(stored->getScalarType(), componentsOf(stored)), array, lane);
    };

    Value* result = copyWith(instruction, [&](const Value* operand) {
        if (!arrays.contains(operand))
            return firstOf(operand, row);
        Type* stored = storedType(operand->getType());
        return builder_.CreateTrunc(builder_.CreateAlignedLoad(stored, place(arrays[operand], stored), Align()),
                                    operand->getType());
    });
    for (const auto [index, type] : enumerate(fields))
        builder_.CreateAlignedStore(builder_.CreateZExt(field(builder_, result, index), storedType(type)),
                                    place(results[index], storedType(type)), Align());
    Value* rest = builder_.CreateSub(left, ConstantInt::get(left->getType(), 1));
    if (mask)
        rest = builder_.CreateAnd(left, rest);
    builder_.CreateCondBr(builder_.CreateIsNotNull(rest), head, after);
    left->addIncoming(pending, before);
    left->addIncoming(rest, head);

    builder_.SetInsertPoint(after);
    Value* whole = fields.empty() ? nullptr : PoisonValue::get(wideType(instruction.getType()));
    for (const auto [index, type] : enumerate(fields)) {
        Value* lanes = builder_.CreateAlignedLoad(results[index]->getAllocatedType(), results[index], Align(64));
        whole = withField(builder_, whole, builder_.CreateTrunc(lanes, wideType(type)), index);
    }
    return whole;
}

/// Keeps everything in registers, as a GPU needs.
Value* Widener::unrollOverLanes(const Instruction& instruction, unsigned row, Value* mask) {
    const SmallVector<Type*> fields = resultFields(instruction);
    Value* whole = fields.empty() ? nullptr : PoisonValue::get(wideType(instruction.getType()));
    for (unsigned lane = 0; lane < width_; ++lane) {
        const auto operandFor = [&](const Value* operand) {
            const unsigned components = componentsOf(operand->getType());
            if (shapes_.of(operand).kind == Shape::Same)
                return firstOf(operand, row);
            if (!operand->getType()->isVectorTy())
                return builder_.CreateExtractElement(lanesOf(operand, row), lane);
            return builder_.CreateShuffleVector(lanesOf(operand, row),
                                                createSequentialMask(lane * components, components, 0));
        };
        const auto run = [&]() -> Value* {
            Value* result = copyWith(instruction, operandFor);
            return whole ? result : nullptr;
        };
        Value* result = branchOn(mask ? builder_.CreateExtractElement(mask, lane) : nullptr, run,
                                 [&] { return whole ? PoisonValue::get(instruction.getType()) : nullptr; });
        for (const auto [index, type] : enumerate(fields)) {
            Value* own = field(builder_, result, index);
            Value* lanes = field(builder_, whole, index);
            for (unsigned component = 0; component < componentsOf(type); ++component)
                lanes = builder_.CreateInsertElement(
                    lanes, type->isVectorTy() ? builder_.CreateExtractElement(own, component) : own,
                    lane * componentsOf(type) + component);
            whole = withField(builder_, whole, lanes, index);
        }
    }
    return whole;
}

Value* Widener::widenAtomic(const AtomicRMWInst& update, unsigned row) {
    const Shape address = shapes_.of(update.getPointerOperand());
    if (!isCombinable(update) || !address.patterned() || address.stride != 0)
        return runEachLane(update, row);
    Value* usual = both(mask_.size() > 1 ? any(mask_[row]) : nullptr, holdsOf(update.getPointerOperand(), row));
    const auto byLane = [&]() -> Value* {
        return address.exact() ? PoisonValue::get(wideType(update.getType())) : runEachLane(update, row);
    };
    return branchOn(usual, [&] { return combineAtomics(update, row); }, byLane);
}

/// Applies the lanes' total at once. Each lane then sees the old value with the lanes before it applied.
Value* Widener::combineAtomics(const AtomicRMWInst& update, unsigned row) {
    const Intrinsic::ID reduction = reductionOf(update.getOperation());
    const auto gathering = update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
    Value* nothing = splat(getReductionIdentity(reduction, update.getType(), {}));
    Value* operands = lanesOf(update.getValOperand(), row);
    if (Value* mask = activeLanes(update, row))
        operands = builder_.CreateSelect(mask, operands, nothing);
    Value* total = builder_.CreateUnaryIntrinsic(reduction, operands);
    Value* old = copyWith(update, [&](const Value* operand) {
        return operand->getType()->isPointerTy() ? firstOf(operand, row) : total;
    });

    if (update.use_empty())
        return nullptr;

    const auto shifted = [&](Value* lanes, unsigned distance) {
        return builder_.CreateShuffleVector(nothing, lanes, createSequentialMask(width_ - distance, width_, 0));
    };
    Value* earlier = shifted(operands, 1);
    for (unsigned distance = 1; distance < width_; distance *= 2)
        earlier = buildAtomicRMWValue(gathering, builder_, earlier, shifted(earlier, distance));
    return buildAtomicRMWValue(update.getOperation(), builder_, splat(old), earlier);
}

} // namespace weft::compiler
