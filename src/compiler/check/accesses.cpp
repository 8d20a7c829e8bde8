#include "compiler/check/accesses.hpp"

#include "compiler/check/markers.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler::check {
using namespace llvm;
namespace {

/// A vector, and an index into it.
using Component = std::pair<const Value*, unsigned>;

unsigned lengthOf(const Value* vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
}

std::optional<unsigned> constantIndex(const Value* index) {
    const auto* constant = dyn_cast<ConstantInt>(index);
    return constant ? std::optional<unsigned>(constant->getLimitedValue(UINT32_MAX)) : std::nullopt;
}

/// Where an element of a shuffle's result comes from; its vector is null for padding.
Component pickedBy(const ShuffleVectorInst& shuffle, unsigned index) {
    const int pick = shuffle.getMaskValue(index);
    const unsigned length = lengthOf(shuffle.getOperand(0));
    return pick < 0 ? Component{} : Component{shuffle.getOperand(pick / length), pick % length};
}

/// Whether a store puts a component back where it was loaded from.
bool restores(const StoreInst& store, unsigned index) {
    Component source = {store.getValueOperand(), index};
    while (isa_and_present<ShuffleVectorInst, InsertElementInst>(source.first)) {
        const auto* step = cast<Instruction>(source.first);
        if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(step))
            source = pickedBy(*shuffle, source.second);
        else if (constantIndex(step->getOperand(2)) != source.second)
            source.first = step->getOperand(0);
        else
            return false;
    }
    const auto* load = dyn_cast_or_null<LoadInst>(source.first);
    return load && load != store.getValueOperand() && load->getPointerOperand() == store.getPointerOperand() &&
           source.second == index;
}

/// Whether `user` needs the component. If it only passes it on, adds where to.
bool consumes(const User& user, Component component, const LoadInst& load, SetVector<Component>& copies) {
    const auto [vector, index] = component;
    if (isa<ExtractElementInst>(user))
        return constantIndex(user.getOperand(1)).value_or(index) == index;
    if (const auto* store = dyn_cast<StoreInst>(&user))
        return store->getPointerOperand() != load.getPointerOperand() || !restores(*store, index);
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user)) {
        for (unsigned result = 0; result < lengthOf(shuffle); ++result)
            if (pickedBy(*shuffle, result) == component)
                copies.insert({shuffle, result});
        return false;
    }
    if (isa<InsertElementInst>(user) && constantIndex(user.getOperand(2)) != index)
        copies.insert({&user, index});
    return !isa<InsertElementInst>(user);
}

bool isUsed(const LoadInst& load, unsigned index) {
    SetVector<Component> copies;
    copies.insert({&load, index});
    for (std::size_t next = 0; next < copies.size();)
        for (const Component component = copies[next++]; const User* user : component.first->users())
            if (consumes(*user, component, load, copies))
                return true;
    return false;
}

/// Whether `store` changes the one component that an index chooses at run time.
bool insertsAnywhere(const Instruction& store) {
    const auto* insertion = dyn_cast<InsertElementInst>(store.getOperand(0));
    return insertion && !constantIndex(insertion->getOperand(2));
}

SmallVector<Access::Piece, 1> componentsMeant(Instruction& access, const FixedVectorType& type) {
    const std::uint64_t elementBytes = access.getDataLayout().getTypeStoreSize(type.getElementType());
    const auto isMeant = [&](unsigned index) {
        const auto* load = dyn_cast<LoadInst>(&access);
        return index < type.getNumElements() &&
               (load ? isUsed(*load, index) : insertsAnywhere(access) || !restores(cast<StoreInst>(access), index));
    };
    SmallVector<Access::Piece, 1> pieces;
    for (unsigned first = 0, end = 0; first < type.getNumElements(); first = ++end) {
        while (isMeant(end))
            ++end;
        if (end > first)
            pieces.push_back({first * elementBytes, IRBuilder<>(&access).getInt64((end - first) * elementBytes)});
    }
    return pieces;
}

Access typedAccess(Instruction& instruction, Value* pointer, Type* type, Align align) {
    const std::uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    if (markedNatural(instruction))
        align = instruction.getDataLayout().getABITypeAlign(type);
    Access access{.pointer = pointer,
                  .bytes = IRBuilder<>(&instruction).getInt64(bytes),
                  .alignment = std::min(align.value(), PowerOf2Ceil(std::max<std::uint64_t>(bytes, 1))),
                  .manner = instruction.isAtomic()     ? Manner::Atomic
                            : instruction.isVolatile() ? Manner::Volatile
                            : type->isAggregateType()  ? Manner::Copy
                                                       : Manner::Plain,
                  .reads = !isa<StoreInst>(instruction),
                  .writes = !isa<LoadInst>(instruction)};
    const auto* vector = dyn_cast<FixedVectorType>(type);
    if (vector && !instruction.isAtomic() && vector->getScalarSizeInBits() >= 8)
        access.pieces = componentsMeant(instruction, *vector);
    else
        access.pieces = {{0, access.bytes}};
    // An exchange whose result is dropped is a store.
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (access.pieces.empty() || (update && update->getOperation() == AtomicRMWInst::Xchg && update->use_empty()))
        access.reads = false;
    return access;
}

Access blockAccess(MemIntrinsic& call, Value* pointer, MaybeAlign align, bool writes) {
    IRBuilder<> builder(&call);
    Value* bytes = builder.CreateZExt(call.getLength(), builder.getInt64Ty());
    return {.pointer = pointer,
            .bytes = bytes,
            .alignment = align.valueOrOne().value(),
            .manner = Manner::Copy,
            .reads = !writes,
            .writes = writes,
            .pieces = {{0, bytes}}};
}

} // namespace

SmallVector<Access, 2> accessesOf(Instruction& instruction) {
    if (Value* pointer = getLoadStorePointerOperand(&instruction))
        return {typedAccess(instruction, pointer, getLoadStoreType(&instruction), getLoadStoreAlignment(&instruction))};
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
        return {typedAccess(instruction, update->getPointerOperand(), update->getType(), update->getAlign())};
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
        return {
            typedAccess(instruction, swap->getPointerOperand(), swap->getNewValOperand()->getType(), swap->getAlign())};

    SmallVector<Access, 2> accesses;
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
        accesses.push_back(blockAccess(*copy, copy->getRawSource(), copy->getSourceAlign(), false));
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction))
        accesses.push_back(blockAccess(*call, call->getRawDest(), call->getDestAlign(), true));
    return accesses;
}

} // namespace weft::compiler::check
