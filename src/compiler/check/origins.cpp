#include "compiler/check/origins.hpp"

#include "compiler/check/abi.hpp"
#include "compiler/check/markers.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/program/variables.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler::check {
using namespace llvm;
namespace {

/// The most objects that a pointer found in memory is compared with.
constexpr unsigned candidateLimit = 64;
constexpr unsigned arithmeticDepth = 6;

Value* addressOf(Builder& builder, Value* pointer) {
    return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
}

Value* offsetInLocalMemory(Builder& builder, Value* pointer) {
    IRBuilder<> plain(builder.GetInsertBlock(), builder.GetInsertPoint());
    return builder.CreateSub(addressOf(builder, pointer), addressOf(builder, localAddress(plain, plain.getInt32(0))));
}

Origin choose(Builder& builder, Value* condition, const Origin& first, const Origin& second) {
    Origin chosen{};
    for (unsigned field = 0; field < OriginFields; ++field)
        chosen[field] = builder.CreateSelect(condition, first[field], second[field]);
    return chosen;
}

Origin advanced(Builder& builder, Origin origin, Value* bytes) {
    origin[Offset] = builder.CreateAdd(origin[Offset], bytes);
    return origin;
}

void findAddresses(Value* integer, unsigned depth, SmallVectorImpl<PtrToIntInst*>& addresses) {
    if (auto* address = dyn_cast<PtrToIntInst>(integer))
        addresses.push_back(address);
    else if (auto* arithmetic = dyn_cast<BinaryOperator>(integer); arithmetic && depth < arithmeticDepth)
        for (Value* operand : arithmetic->operand_values())
            findAddresses(operand, depth + 1, addresses);
}

} // namespace

Value* loadFromBlock(IRBuilderBase& builder, Type* type, std::size_t blockBytes, std::size_t offset) {
    IRBuilder<> plain(builder.GetInsertBlock(), builder.GetInsertPoint());
    return loadFromLaunch(plain, type, blockBytes + offset);
}

Origins::Origins(Function& kernel, std::size_t blockBytes, Table& table)
    : kernel_(kernel), blockBytes_(blockBytes), table_(table), dominators_(kernel) {
    for (Instruction& instruction : instructions(kernel)) {
        const std::optional<unsigned> number = markedObject(instruction);
        if (!number)
            continue;
        markers_.push_back(&instruction);
        if (Object& object = table.objects[*number]; object.local && object.argument == Object::none) {
            APInt start(64, 0);
            instruction.getOperand(0)->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), start, true);
            object.localStart = start.getZExtValue();
        }
    }
}

Origin Origins::of(Value* pointer) {
    if (isa<ConstantPointerNull, UndefValue>(pointer->stripPointerCasts()))
        return fixed(NullPointer, 0, 0);
    if (const auto known = known_.find(pointer); known != known_.end())
        return known->second;
    auto* instruction = dyn_cast<Instruction>(pointer);
    // What is not marked belongs to the built-in library, or is too simple to go wrong.
    if (!instruction || (isa<AllocaInst, CallInst>(instruction) && !markedObject(*instruction)))
        return fixed(UnknownMemory, Bounds::unknown / 2, Bounds::unknown);
    const Origin origin = derive(*instruction);
    return known_[pointer] = origin;
}

Origin Origins::derive(Instruction& pointer) {
    if (auto* phi = dyn_cast<PHINode>(&pointer))
        return ofJoin(*phi);
    if (isa<AddrSpaceCastInst, FreezeInst>(pointer))
        return of(pointer.getOperand(0));

    Builder builder = after(pointer);
    if (markedObject(pointer))
        return ofMarker(builder, pointer);
    if (auto* choice = dyn_cast<SelectInst>(&pointer))
        return choose(builder, choice->getCondition(), of(choice->getTrueValue()), of(choice->getFalseValue()));
    if (isa<GetElementPtrInst>(pointer)) {
        const Origin base = of(pointer.getOperand(0));
        return advanced(builder, base,
                        emitGEPOffset(&builder, kernel_.getDataLayout(), &pointer, /*NoAssumptions=*/true));
    }
    SmallVector<PtrToIntInst*> addresses;
    if (isa<IntToPtrInst>(pointer))
        findAddresses(pointer.getOperand(0), 0, addresses);
    if (addresses.size() != 1)
        return lookUp(builder, pointer);
    Value* source = addresses.front()->getPointerOperand();
    const Origin base = of(source);
    return advanced(builder, base, builder.CreateSub(addressOf(builder, &pointer), addressOf(builder, source)));
}

Origin Origins::ofMarker(Builder& builder, Instruction& marker) {
    const unsigned number = *markedObject(marker);
    const Object& object = table_.objects[number];
    Origin origin = fixed(number, 0, object.bytes);
    origin[LocalStart] = builder.getInt64(object.localStart);
    if (object.argument != Object::none) {
        const auto bound = [&](std::size_t field) {
            return loadFromBlock(builder, builder.getInt64Ty(), blockBytes_,
                                 sizeof(Block) + object.argument * sizeof(Bounds) + field);
        };
        Value* start = bound(offsetof(Bounds, start));
        Value* address = object.local ? offsetInLocalMemory(builder, &marker) : addressOf(builder, &marker);
        origin[Offset] = builder.CreateSub(address, start);
        origin[Readable] = bound(offsetof(Bounds, readable));
        origin[Writable] = bound(offsetof(Bounds, writable));
        if (object.local)
            origin[LocalStart] = builder.CreateAnd(start, UINT32_MAX);
    }
    if (object.constant)
        origin[Writable] = builder.getInt64(0);
    return origin;
}

Origin Origins::ofJoin(PHINode& phi) {
    Origin origin{};
    for (Value*& field : origin)
        field = PHINode::Create(Type::getInt64Ty(phi.getContext()), phi.getNumIncomingValues(), "", phi.getIterator());
    known_[&phi] = origin;
    // The folder would take a phi with only some of its values at its word.
    const auto arriving = to_vector(map_range(phi.incoming_values(), [&](Value* incoming) { return of(incoming); }));
    for (const auto [values, block] : zip_equal(arriving, phi.blocks()))
        for (const auto [field, value] : zip_equal(origin, values))
            cast<PHINode>(field)->addIncoming(value, block);
    return origin;
}

/// A pointer that was found in memory belongs to the one object that it lies in or ends, if there is just one.
Origin Origins::lookUp(Builder& builder, Instruction& pointer) {
    const unsigned space = pointer.getType()->getPointerAddressSpace();
    Value* address = addressOf(builder, &pointer);
    Origin fallback = fixed(UnknownMemory, 0, Bounds::unknown);
    fallback[Offset] = address;
    if (space == LocalSpace ||
        (space == GenericSpace && any_of(drop_begin(table_.objects, CommonObjects), std::mem_fn(&Object::local)))) {
        Value* bytes = loadFromBlock(builder, builder.getInt64Ty(), blockBytes_, offsetof(Block, localBytes));
        Value* offset = offsetInLocalMemory(builder, &pointer);
        const Origin all = {builder.getInt64(AllLocalMemory), offset, bytes, bytes, builder.getInt64(0)};
        fallback = space == LocalSpace ? all : choose(builder, builder.CreateICmpULE(offset, bytes), all, fallback);
    }

    Origin found = fallback;
    Value* matches = builder.getInt32(0);
    unsigned candidates = 0;
    for (Instruction* marker : markers_) {
        const bool reachable = space == GenericSpace || space == marker->getType()->getPointerAddressSpace();
        if (!reachable || !dominators_.dominates(marker, &pointer) || ++candidates > candidateLimit)
            continue;
        const Origin start = of(marker);
        const Origin within = advanced(builder, start, builder.CreateSub(address, addressOf(builder, marker)));
        Value* bytes = builder.CreateOr(within[Readable], within[Writable]);
        Value* holds = builder.CreateICmpULE(within[Offset], bytes);
        found = choose(builder, holds, within, found);
        matches = builder.CreateAdd(matches, builder.CreateZExt(holds, builder.getInt32Ty()));
    }
    return choose(builder, builder.CreateICmpEQ(matches, builder.getInt32(1)), found, fallback);
}

Origin Origins::fixed(std::uint64_t object, std::uint64_t offset, std::uint64_t bytes) const {
    const auto number = [&](std::uint64_t value) { return ConstantInt::get(kernel_.getContext(), APInt(64, value)); };
    return {number(object), number(offset), number(bytes), number(bytes), number(Object::none)};
}

Builder Origins::after(Instruction& instruction) const {
    return {instruction.getParent(), std::next(instruction.getIterator()), InstSimplifyFolder(kernel_.getDataLayout())};
}

} // namespace weft::compiler::check
