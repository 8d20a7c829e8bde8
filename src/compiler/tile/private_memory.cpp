#include "compiler/tile/private_memory.hpp"

#include "compiler/optimize/steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr std::uint64_t unrolledCopyLimit = 16;
/// Real kernels overrun their private arrays a little, and get away with it on a stack. So they do here.
constexpr std::uint64_t overrunBytes = 256;

Value* offsetBy(IRBuilder<>& builder, Value* pointer, Value* offset) {
    return builder.CreateInBoundsPtrAdd(pointer, builder.CreateSExt(offset, builder.getInt64Ty()));
}

/// Everything that is done with one private array.
struct Uses {
    explicit Uses(AllocaInst& array) {
        pointers.insert(&array);
        for (std::size_t next = 0; next < pointers.size();)
            for (User* user : pointers[next++]->users())
                (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user) ? pointers : others)
                    .insert(cast<Instruction>(user));
    }

    [[nodiscard]] bool has(const Value* value) const {
        return isa<UndefValue>(value) || pointers.contains(dyn_cast<Instruction>(const_cast<Value*>(value)));
    }

    /// The size of the largest element accessed, or 0 if the array's bytes must stay together.
    [[nodiscard]] std::uint64_t unit() const {
        const auto onlyThisArray = [&](const Instruction* user) {
            return all_of(user->operands(), [&](const Value* v) { return !v->getType()->isPointerTy() || has(v); });
        };
        if (!all_of(pointers, onlyThisArray))
            return 0;
        std::uint64_t largest = 1;
        for (const Instruction* user : others) {
            if (isa<MemSetInst, MemCpyInst, LifetimeIntrinsic>(user) || (isa<ICmpInst>(user) && onlyThisArray(user)))
                continue;
            if (!isa<LoadInst, StoreInst>(user) || (isa<StoreInst>(user) && has(user->getOperand(0))))
                return 0;
            Type* element = getLoadStoreType(user)->getScalarType();
            const std::uint64_t bytes = user->getDataLayout().getTypeSizeInBits(element) / 8;
            if (element->isAggregateType() || !isPowerOf2_64(bytes) || getLoadStoreAlignment(user) < bytes)
                return 0;
            largest = std::max(largest, bytes);
        }
        return largest;
    }

    SetVector<Instruction*> pointers;
    SetVector<Instruction*> others;
};

void expandByElement(MemIntrinsic& call, std::uint64_t unit) {
    auto* copy = dyn_cast<MemCpyInst>(&call);
    const auto* length = dyn_cast<ConstantInt>(call.getLength());
    Align align = std::min(
        {Align(unit), call.getDestAlign().valueOrOne(), copy ? copy->getSourceAlign().valueOrOne() : Align(unit)});
    align = commonAlignment(align, length ? length->getZExtValue() : 1);

    IRBuilder<> builder(&call);
    IntegerType* element = builder.getIntNTy(align.value() * 8);
    const auto move = [&](Value* index) {
        Value* value = nullptr;
        if (copy)
            value = builder.CreateAlignedLoad(element, builder.CreateInBoundsGEP(element, copy->getRawSource(), index),
                                              align);
        else
            value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), element),
                                      builder.getInt(APInt::getSplat(element->getBitWidth(), APInt(8, 1))));
        builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(element, call.getRawDest(), index), align);
    };
    Value* count = builder.CreateLShr(call.getLength(), Log2(align));
    if (length && cast<ConstantInt>(count)->getZExtValue() <= unrolledCopyLimit) {
        for (std::uint64_t index = 0; index < cast<ConstantInt>(count)->getZExtValue(); ++index)
            move(builder.getInt64(index));
    } else {
        Instruction* some = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), call.getIterator(), false);
        const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(count, some->getIterator());
        builder.SetInsertPoint(inside);
        move(index);
    }
    call.eraseFromParent();
}

/// Rewrites an array's pointers as offsets, and its accesses to go where interleaving puts those offsets.
class Interleaver {
public:
    Interleaver(Value* start, Value* slots, std::uint64_t unit) : start_(start), slots_(slots), unit_(unit) {}

    void rewrite(const Uses& uses) {
        for (Instruction* user : uses.others) {
            IRBuilder<> builder(user);
            if (const auto* comparison = dyn_cast<ICmpInst>(user))
                user->replaceAllUsesWith(builder.CreateICmp(
                    comparison->getSignedPredicate(), offsetOf(user->getOperand(0)), offsetOf(user->getOperand(1))));
            else
                rewriteAccess(builder, *user);
            user->eraseFromParent();
        }
        for (Instruction* pointer : uses.pointers)
            pointer->replaceAllUsesWith(PoisonValue::get(pointer->getType()));
        for (Instruction* pointer : uses.pointers)
            pointer->eraseFromParent();
    }

private:
    Value* offsetOf(Value* pointer) {
        Type* word = Type::getInt32Ty(pointer->getContext());
        if (isa<AllocaInst, UndefValue>(pointer))
            return ConstantInt::get(word, 0);
        if (Value* known = offsets_.lookup(pointer))
            return known;
        auto* instruction = cast<Instruction>(pointer);
        IRBuilder<> builder(instruction);
        if (auto* phi = dyn_cast<PHINode>(instruction)) {
            PHINode* offset = builder.CreatePHI(word, phi->getNumIncomingValues());
            offsets_[pointer] = offset;
            for (const Use& incoming : phi->incoming_values())
                offset->addIncoming(offsetOf(incoming), phi->getIncomingBlock(incoming));
            return offset;
        }
        Value* offset = nullptr;
        if (auto* choice = dyn_cast<SelectInst>(instruction))
            offset = builder.CreateSelect(choice->getCondition(), offsetOf(choice->getTrueValue()),
                                          offsetOf(choice->getFalseValue()));
        else
            offset = offsetOf(instruction->getOperand(0));
        if (isa<GetElementPtrInst>(instruction))
            offset = builder.CreateAdd(
                offset, builder.CreateTrunc(emitGEPOffset(&builder, instruction->getDataLayout(), instruction), word));
        return offsets_[pointer] = offset;
    }

    void rewriteAccess(IRBuilder<>& builder, Instruction& access) {
        Type* type = getLoadStoreType(&access);
        Type* element = type->getScalarType();
        const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(element);
        Value* start = offsetOf(getLoadStorePointerOperand(&access));
        Value* whole = isa<StoreInst>(access) ? access.getOperand(0) : PoisonValue::get(type);
        const auto* vector = dyn_cast<FixedVectorType>(type);

        for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
            Value* offset = builder.CreateAdd(start, builder.getInt32(index * bytes));
            Value* within = bytes < unit_ ? builder.CreateAnd(offset, unit_ - 1) : builder.getInt32(0);
            offset = builder.CreateAdd(builder.CreateMul(builder.CreateSub(offset, within), slots_), within);
            Value* address = offsetBy(builder, start_, offset);
            if (isa<StoreInst>(access)) {
                Value* part = vector ? builder.CreateExtractElement(whole, index) : whole;
                markPrivate(*builder.CreateAlignedStore(part, address, Align(bytes)));
            } else {
                LoadInst* part = builder.CreateAlignedLoad(element, address, Align(bytes));
                markPrivate(*part);
                whole = vector ? builder.CreateInsertElement(whole, part, index) : part;
            }
        }
        if (isa<LoadInst>(access))
            access.replaceAllUsesWith(whole);
    }

    Value* start_;
    Value* slots_;
    std::uint64_t unit_;
    DenseMap<const Value*, Value*> offsets_;
};

} // namespace

Value* PrivateLayout::reserve(std::uint64_t bytes, std::uint64_t unit, Align align) {
    const std::uint64_t offset = alignTo(slotBytes_, align);
    slotBytes_ = offset + alignTo(bytes, unit);
    IRBuilder<> builder(start_);
    Value* first = offsetBy(builder, memory_, builder.CreateNSWMul(slots_, builder.getInt32(offset)));
    return offsetBy(builder, first, builder.CreateNSWMul(slot_, builder.getInt32(unit)));
}

void PrivateLayout::adoptArrays(Function& function) {
    SmallVector<AllocaInst*> arrays;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (auto* array = dyn_cast<AllocaInst>(&instruction))
            arrays.push_back(array);
        else if (isa<LifetimeIntrinsic>(instruction))
            instruction.eraseFromParent();
    }
    for (AllocaInst* array : arrays) {
        const std::uint64_t bytes = std::max<std::uint64_t>(*array->getAllocationSize(function.getDataLayout()), 1);
        const Uses before(*array);
        const std::uint64_t unit = before.unit();
        if (unit == 0 || array->getAlign() < unit) {
            array->replaceAllUsesWith(reserve(bytes, alignTo(bytes, array->getAlign()), array->getAlign()));
            array->eraseFromParent();
            continue;
        }
        for (Instruction* user : before.others)
            if (auto* call = dyn_cast<MemIntrinsic>(user))
                expandByElement(*call, unit);
        Interleaver(reserve(bytes, unit, Align(unit)), slots_, unit).rewrite(Uses(*array));
    }
    if (!arrays.empty())
        slotBytes_ += overrunBytes;
}

} // namespace weft::compiler
