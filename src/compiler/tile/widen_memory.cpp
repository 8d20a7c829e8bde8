// Loads and stores. Lanes that lie close together share one wide access, a span; others are gathered or scattered.
// No inactive lane touches memory, except in a CPU's padded local and private memory, where nobody can tell.
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// A span may be this many times as long as the data that it is for.
constexpr std::int64_t sparsestSpan = 4;

unsigned elementBytesOf(const Instruction& access) {
    return access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access)->getScalarType());
}

/// Whether a vector of the accessed type lies in memory as an array of it does.
bool isPacked(const Instruction& access) {
    Type* element = getLoadStoreType(&access)->getScalarType();
    return access.getDataLayout().getTypeSizeInBits(element) == elementBytesOf(access) * 8;
}

template <typename Wide>
Wide* inherit(Wide* wide, const Instruction& access) {
    wide->copyMetadata(access, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_nontemporal});
    if (isa<LoadInst>(wide))
        wide->copyMetadata(access, {LLVMContext::MD_invariant_load});
    return wide;
}

/// Where the lanes of an access lie among the elements of its span.
struct Span {
    Span(const Instruction& access, const Shape& address, unsigned width)
        : element(getLoadStoreType(&access)->getScalarType()), components(componentsOf(getLoadStoreType(&access))),
          step(spanStep(access, address)), length(std::abs(step) * width),
          align(commonAlignment(getLoadStoreAlignment(&access), step < 0 ? -step * elementBytesOf(access) : 0)),
          owners(length, -1) {
        for (unsigned lane = 0; lane < width; ++lane) {
            for (unsigned component = 0; component < components; ++component) {
                places.push_back((step < 0 ? width - 1 - lane : lane) * std::abs(step) + component);
                owners[places.back()] = places.size() - 1;
            }
        }
    }

    [[nodiscard]] bool dense() const { return std::abs(step) == components; }
    [[nodiscard]] Type* type() const { return FixedVectorType::get(element, length); }

    /// The elements that belong to active lanes.
    Value* expand(IRBuilder<>& builder, Value* mask, unsigned width) const {
        Type* maskType = FixedVectorType::get(builder.getInt1Ty(), width);
        SmallVector<int> lanes;
        for (const int owner : owners)
            lanes.push_back(owner < 0 ? width : owner / components);
        return step == 1 && mask ? mask
                                 : builder.CreateShuffleVector(mask ? mask : Constant::getAllOnesValue(maskType),
                                                               Constant::getNullValue(maskType), lanes);
    }

    Type* element;
    unsigned components;
    std::int64_t step;
    unsigned length;
    Align align;
    /// For each element of the wide value, its place in the span.
    SmallVector<int> places;
    /// For each place, its element of the wide value, or -1 in a gap.
    SmallVector<int> owners;
};

} // namespace

std::int64_t spanStep(const Instruction& access, const Shape& address) {
    const std::int64_t bytes = elementBytesOf(access);
    const std::int64_t components = componentsOf(getLoadStoreType(&access));
    if (!address.patterned() || !isPacked(access) || address.stride % bytes != 0 || !isInt<9>(address.stride))
        return 0;
    const std::int64_t step = address.stride / bytes;
    return std::abs(step) >= components && std::abs(step) <= components * sparsestSpan ? step : 0;
}

const Argument* Widener::paddedMemory(const Value* pointer) const {
    const auto* memory = dyn_cast<Argument>(getUnderlyingObject(pointer, /*MaxLookup=*/0));
    return memory && !machine_.gpu && memory->getArgNo() >= LocalMemory ? memory : nullptr;
}

Value* Widener::accessOnce(const Instruction& access, unsigned row) {
    const auto once = [&]() -> Value* {
        Instruction* copy = copyWith(access, [&](const Value* operand) { return firstOf(operand, row); });
        return copy->getType()->isVoidTy() ? nullptr : copy;
    };
    // One row may be idle while others are not.
    const bool mayBeIdle = shapes_.of(&access).byRow && mask_.size() > 1;
    return branchOn(mayBeIdle ? any(mask_[row]) : nullptr, once,
                    [&] { return access.getType()->isVoidTy() ? nullptr : PoisonValue::get(access.getType()); });
}

Value* Widener::widenLoad(const LoadInst& load, unsigned row) {
    const Value* pointer = load.getPointerOperand();
    const Shape address = shapes_.of(pointer);
    Value* mask = activeLanes(load, row);
    const auto byLane = [&] { return gather(load, row, mask); };
    if (load.isAtomic() || !isPacked(load))
        return runEachLane(load, row);
    if (address.kind == Shape::Likely && address.stride == 0) {
        Value* usual = both(mask_.size() > 1 ? any(mask) : nullptr, holdsOf(pointer, row));
        const auto once = [&] { return splat(copyWith(load, [&](const Value* v) { return firstOf(v, row); })); };
        return branchOn(usual, once, byLane);
    }
    if (spanStep(load, address) == 0)
        return byLane();
    const bool maskable =
        paddedMemory(pointer) || machine_.maskRegisters || (machine_.maskedWords && elementBytesOf(load) >= 4);
    const bool needsAll = machine_.gpu || !maskable;
    return branchOn(
        both(needsAll ? all(mask) : nullptr, holdsOf(pointer, row)),
        [&] { return loadSpan(load, row, needsAll ? nullptr : mask); }, byLane);
}

void Widener::widenStore(const StoreInst& store, unsigned row) {
    const Value* pointer = store.getPointerOperand();
    const Shape address = shapes_.of(pointer);
    Value* mask = activeLanes(store, row);
    if (store.isAtomic() || !isPacked(store)) {
        runEachLane(store, row);
        return;
    }
    const auto byLane = [&] { return scatter(store, row, mask), nullptr; };
    const auto whole = [&] { return storeSpan(store, row, nullptr), nullptr; };
    const auto masked = [&] { return storeSpan(store, row, mask), nullptr; };
    const std::int64_t step = std::abs(spanStep(store, address));
    const bool cheapMasks = paddedMemory(pointer) || (machine_.maskRegisters && !machine_.gpu);
    if (step == 0 || (step != componentsOf(store.getValueOperand()->getType()) && !cheapMasks))
        byLane();
    else if (cheapMasks)
        branchOn(holdsOf(pointer, row), masked, byLane);
    else if (address.exact() && machine_.maskedWords && elementBytesOf(store) >= 4 && !machine_.gpu)
        branchOn(all(mask), whole, masked);
    else
        branchOn(both(all(mask), holdsOf(pointer, row)), whole, byLane);
}

Value* Widener::spanStart(const Instruction& access, unsigned row, Value* mask) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    const std::int64_t stride = shapes_.of(pointer).stride;
    Value* start = firstOf(pointer, row);
    if (stride < 0)
        start = builder_.CreatePtrAdd(start, builder_.getInt64(stride * (width_ - 1)));
    // An idle row's address may be anywhere, padding or not.
    if (const Argument* memory = paddedMemory(pointer); memory && mask && mask_.size() > 1)
        start = builder_.CreateSelect(any(mask), start,
                                      builder_.CreateAddrSpaceCast(firstOf(memory, row), start->getType()));
    return start;
}

Value* Widener::loadSpan(const LoadInst& load, unsigned row, Value* mask) {
    const Span span(load, shapes_.of(load.getPointerOperand()), width_);
    Value* start = spanStart(load, row, mask);
    const auto read = [&](Type* type, std::uint64_t element) {
        const std::uint64_t offset = element * elementBytesOf(load);
        Value* address = offset ? builder_.CreatePtrAdd(start, builder_.getInt64(offset)) : start;
        return inherit(builder_.CreateAlignedLoad(type, address, commonAlignment(span.align, offset)), load);
    };

    SmallVector<int> places = span.places;
    Value* loaded = nullptr;
    if (paddedMemory(load.getPointerOperand()) || (!mask && span.dense())) {
        loaded = read(span.type(), 0);
    } else if (mask) {
        loaded = inherit(builder_.CreateMaskedLoad(span.type(), start, span.align, span.expand(builder_, mask, width_)),
                         load);
    } else {
        // The gap after the last lane may lie past the buffer, so the last piece moves back to end with that lane.
        const unsigned gap = std::abs(span.step) - span.components;
        const unsigned piece = width_ > 1 ? span.length / 2 : span.components;
        Type* half = FixedVectorType::get(span.element, piece);
        if (width_ == 1)
            return read(half, 0);
        loaded = concatenateVectors(builder_, {read(half, 0), read(half, piece - gap)});
        for (int& place : places)
            place += place >= static_cast<int>(piece) ? gap : 0;
    }
    return span.step == span.components ? loaded : builder_.CreateShuffleVector(loaded, places);
}

void Widener::storeSpan(const StoreInst& store, unsigned row, Value* mask) {
    const Span span(store, shapes_.of(store.getPointerOperand()), width_);
    Value* start = spanStart(store, row, mask);
    Value* value = lanesOf(store.getValueOperand(), row);
    if (span.step != span.components)
        value = builder_.CreateShuffleVector(value, span.owners);
    if (mask || !span.dense()) {
        Value* written = span.expand(builder_, mask, width_);
        if (!paddedMemory(store.getPointerOperand())) {
            inherit(builder_.CreateMaskedStore(value, start, span.align, written), store);
            return;
        }
        value = builder_.CreateSelect(written, value, builder_.CreateAlignedLoad(span.type(), start, span.align));
    }
    inherit(builder_.CreateAlignedStore(value, start, span.align), store);
}

Widener::Addresses Widener::addressesOf(const Value* pointer, unsigned row, unsigned elementBytes) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    const Value* object = pointer;
    while (isa<GEPOperator>(object) && cast<GEPOperator>(object)->collectOffset(layout_, 64, terms, constant))
        object = cast<GEPOperator>(object)->getPointerOperand();
    if (isa<GEPOperator>(object) || !isSmallObject(*object) || !shapes_.of(object).uniform() || machine_.gpu)
        return {.pointers = lanesOf(pointer, row)};

    // A valid offset into a small object fits 32 bits, so its terms may wrap on the way there.
    std::uint64_t factors = constant.getZExtValue() | std::min(elementBytes, 8U);
    for (const auto& [term, factor] : terms)
        factors |= factor.getZExtValue();
    const unsigned shift = countr_zero(factors);
    const auto scaled = [&](const APInt& factor, Type* type) {
        return ConstantInt::get(type, factor.ashr(shift).trunc(32));
    };

    Type* word = builder_.getInt32Ty();
    Value* common = scaled(constant, word);
    Value* offsets = nullptr;
    for (const auto& [term, factor] : terms) {
        const Value* index = term;
        if (isa<ZExtInst, SExtInst>(index) && cast<User>(index)->getOperand(0)->getType() == word)
            index = cast<User>(index)->getOperand(0);
        const bool varies = shapes_.of(index).kind != Shape::Same;
        Type* type = varies ? wideType(word) : word;
        Value* offset = builder_.CreateSExtOrTrunc(varies ? lanesOf(index, row) : firstOf(index, row), type);
        offset = builder_.CreateMul(offset, scaled(factor, type));
        Value*& sum = varies ? offsets : common;
        sum = sum ? builder_.CreateAdd(sum, offset) : offset;
    }
    offsets = offsets ? builder_.CreateAdd(offsets, splat(common)) : splat(common);
    return {.base = firstOf(object, row), .offsets = offsets, .scale = 1U << shift};
}

Value* Widener::pointersOf(const Addresses& addresses) {
    if (addresses.pointers)
        return addresses.pointers;
    return builder_.CreateGEP(builder_.getIntNTy(addresses.scale * 8), addresses.base,
                              builder_.CreateSExt(addresses.offsets, wideType(builder_.getInt64Ty())));
}

/// An inactive lane gets an address that is safe to read.
SmallVector<Value*> Widener::laneAddresses(const Value* pointer, unsigned row, Value* mask, unsigned elementBytes) {
    SmallVector<Value*> result;
    if (const Shape shape = shapes_.of(pointer); shape.exact() && !mask) {
        for (unsigned lane = 0; lane < width_; ++lane)
            result.push_back(builder_.CreatePtrAdd(firstOf(pointer, row), builder_.getInt64(lane * shape.stride)));
        return result;
    }
    const Addresses addresses = addressesOf(pointer, row, elementBytes);
    Value* all = addresses.base ? addresses.offsets : addresses.pointers;
    if (mask) {
        Value* safe = addresses.base ? builder_.getInt32(0)
                                     : builder_.CreateAddrSpaceCast(
                                           newTemporary(ArrayType::get(builder_.getInt8Ty(), 256)), pointer->getType());
        all = builder_.CreateSelect(mask, all, splat(safe));
    }
    for (unsigned lane = 0; lane < width_; ++lane) {
        Value* own = builder_.CreateExtractElement(all, lane);
        result.push_back(addresses.base ? builder_.CreateGEP(builder_.getIntNTy(addresses.scale * 8), addresses.base,
                                                             builder_.CreateZExt(own, builder_.getInt64Ty()))
                                        : own);
    }
    return result;
}

Value* Widener::gather(const LoadInst& load, unsigned row, Value* mask) {
    const Value* pointer = load.getPointerOperand();
    const unsigned bytes = elementBytesOf(load);
    Type* type = load.getType();
    if (machine_.gpu || layout_.getTypeStoreSize(type) > 256)
        return runEachLane(load, row);
    if (machine_.fastGather && bytes >= 4 && !type->isVectorTy())
        return inherit(builder_.CreateMaskedGather(wideType(type), pointersOf(addressesOf(pointer, row, bytes)),
                                                   load.getAlign(), mask),
                       load);

    SmallVector<Value*> lanes;
    for (Value* address : laneAddresses(pointer, row, mask, bytes))
        lanes.push_back(inherit(builder_.CreateAlignedLoad(type, address, mask ? Align() : load.getAlign()), load));
    if (type->isVectorTy())
        return width_ > 1 ? concatenateVectors(builder_, lanes) : lanes.front();
    Value* result = PoisonValue::get(wideType(type));
    for (const auto [lane, value] : enumerate(lanes))
        result = builder_.CreateInsertElement(result, value, lane);
    return result;
}

void Widener::scatter(const StoreInst& store, unsigned row, Value* mask) {
    const Value* pointer = store.getPointerOperand();
    const Value* value = store.getValueOperand();
    const unsigned bytes = elementBytesOf(store);
    if (machine_.fastScatter && bytes >= 4 && !value->getType()->isVectorTy()) {
        inherit(builder_.CreateMaskedScatter(lanesOf(value, row), pointersOf(addressesOf(pointer, row, bytes)),
                                             store.getAlign(), mask),
                store);
        return;
    }
    if (mask || machine_.gpu) {
        runEachLane(store, row);
        return;
    }
    Value* lanes = lanesOf(value, row);
    const unsigned components = componentsOf(value->getType());
    for (const auto addresses = laneAddresses(pointer, row, nullptr, bytes);
         const auto [lane, address] : enumerate(addresses)) {
        Value* own = value->getType()->isVectorTy()
                         ? builder_.CreateShuffleVector(lanes, createSequentialMask(lane * components, components, 0))
                         : builder_.CreateExtractElement(lanes, lane);
        inherit(builder_.CreateAlignedStore(own, address, store.getAlign()), store);
    }
}

} // namespace weft::compiler
