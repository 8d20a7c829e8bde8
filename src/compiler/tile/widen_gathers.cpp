// Loads and stores whose lanes lie far apart.
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/shuffles.hpp"
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {
using namespace llvm;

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

SmallVector<Value*> Widener::laneAddresses(const Value* pointer, unsigned row, Value* mask, unsigned elementBytes) {
    const Shape shape = shapes_.of(pointer);
    if (!shape.exact() || mask)
        return laneAddresses(addressesOf(pointer, row, elementBytes), mask);
    SmallVector<Value*> result;
    for (unsigned lane = 0; lane < width_; ++lane)
        result.push_back(builder_.CreatePtrAdd(firstOf(pointer, row), builder_.getInt64(lane * shape.stride)));
    return result;
}

/// An inactive lane gets an address that is safe to read.
SmallVector<Value*> Widener::laneAddresses(const Addresses& addresses, Value* mask) {
    SmallVector<Value*> result;
    Value* all = addresses.base ? addresses.offsets : addresses.pointers;
    if (mask) {
        Value* safe = addresses.base
                          ? builder_.getInt32(0)
                          : builder_.CreateAddrSpaceCast(newTemporary(ArrayType::get(builder_.getInt8Ty(), 256)),
                                                         all->getType()->getScalarType());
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

Value* Widener::loadEach(const Instruction& load, Type* type, ArrayRef<Value*> addresses, Align align) {
    SmallVector<Value*> lanes;
    for (Value* address : addresses)
        lanes.push_back(inherit(builder_.CreateAlignedLoad(type, address, align), load));
    if (type->isVectorTy())
        return width_ > 1 ? concatenateVectors(builder_, lanes) : lanes.front();
    Value* result = PoisonValue::get(wideType(type));
    for (const auto [lane, value] : enumerate(lanes))
        result = builder_.CreateInsertElement(result, value, lane);
    return result;
}

void Widener::storeEach(const Instruction& store, Value* lanes, Type* type, ArrayRef<Value*> addresses) {
    const unsigned components = componentsOf(type);
    for (const auto [lane, address] : enumerate(addresses)) {
        Value* own = type->isVectorTy()
                         ? builder_.CreateShuffleVector(lanes, createSequentialMask(lane * components, components, 0))
                         : builder_.CreateExtractElement(lanes, lane);
        inherit(builder_.CreateAlignedStore(own, address, getLoadStoreAlignment(&store)), store);
    }
}

Value* Widener::gather(const LoadInst& load, unsigned row, Value* mask) {
    const Value* pointer = load.getPointerOperand();
    const unsigned bytes = elementBytesOf(load);
    Type* type = load.getType();
    if (machine_.gpu || layout_.getTypeStoreSize(type) > 256)
        return runEachLane(load, row);
    // Plain loads at constant distances beat any gather instruction.
    const bool constantDistances = shapes_.of(pointer).exact() && !mask;
    const std::uint64_t size = layout_.getTypeStoreSize(type);
    if (constantDistances || (size != 4 && size != 8) || size != bytes * componentsOf(type))
        return loadEach(load, type, laneAddresses(pointer, row, mask, bytes), mask ? Align() : load.getAlign());
    Type* whole = type->isVectorTy() ? builder_.getIntNTy(size * 8) : type;
    return builder_.CreateBitCast(gatherWords(load, whole, addressesOf(pointer, row, size), mask), wideType(type));
}

/// The lanes that spoil a guess, as at the clamped edges of a group, are often inactive. The others then follow the
/// middle one. Only for padded memory.
Value* Widener::gatherUnlessAdjacent(const LoadInst& load, unsigned row, Value* mask) {
    const auto byLane = [&] { return gather(load, row, mask); };
    const Addresses addresses = addressesOf(load.getPointerOperand(), row, elementBytesOf(load));
    const std::int64_t stride = shapes_.of(load.getPointerOperand()).stride;
    if (!addresses.base || stride % addresses.scale != 0)
        return byLane();
    Value* starts = builder_.CreateSub(builder_.CreateFreeze(addresses.offsets),
                                       steps(builder_.getInt32Ty(), stride / addresses.scale));
    Value* start = builder_.CreateExtractElement(starts, width_ / 2);
    Value* strays = both(mask, builder_.CreateICmpNE(starts, splat(start)));
    const auto whole = [&] {
        Value* address = builder_.CreateGEP(builder_.getIntNTy(addresses.scale * 8), addresses.base, start);
        return inherit(builder_.CreateAlignedLoad(wideType(load.getType()), address, Align()), load);
    };
    return branchOn(both(any(mask), builder_.CreateNot(any(strays))), whole, byLane);
}

Value* Widener::gatherWords(const LoadInst& load, Type* word, const Addresses& addresses, Value* mask) {
    if (!machine_.fastGather)
        return loadEach(load, word, laneAddresses(addresses, mask), Align());
    return inherit(builder_.CreateMaskedGather(wideType(word), pointersOf(addresses), Align(), mask), load);
}

/// Reads a whole word for 3 or 6 bytes, as of an RGB pixel. Where an aligned word holds them all, that is the one;
/// otherwise the spare bytes share an aligned word with the last wanted one. So no other page is touched.
Value* Widener::gatherOddLength(const LoadInst& load, unsigned row, Value* mask) {
    const bool odd = (load.getType()->isIntegerTy(24) || load.getType()->isIntegerTy(48)) && !machine_.gpu;
    Addresses addresses = odd ? addressesOf(load.getPointerOperand(), row, 1) : Addresses{};
    if (!addresses.base)
        return runEachLane(load, row);
    const unsigned bytes = load.getType()->getIntegerBitWidth() / 8;
    const unsigned wordBytes = bit_ceil(bytes);
    Value* offsets = addresses.offsets;
    Constant* zero = Constant::getNullValue(offsets->getType());
    if (mask)
        offsets = builder_.CreateSelect(mask, offsets, zero);
    Value* start = splat(builder_.CreatePtrToInt(addresses.base, builder_.getInt32Ty()));
    Value* within = builder_.CreateAnd(builder_.CreateAdd(start, offsets), wordBytes - 1);
    Value* back = builder_.CreateSelect(
        builder_.CreateICmpSLE(within, ConstantInt::get(zero->getType(), wordBytes - bytes)), within, zero);
    // The word may start before the object, and offsets have no sign.
    addresses.base = builder_.CreatePtrAdd(addresses.base, builder_.getInt64(-std::int64_t{wordBytes}));
    addresses.offsets = builder_.CreateSub(builder_.CreateAdd(offsets, splat(builder_.getInt32(wordBytes))), back);
    Value* words = gatherWords(load, builder_.getIntNTy(wordBytes * 8), addresses, nullptr);
    Value* shift = builder_.CreateZExt(builder_.CreateShl(back, 3), words->getType());
    return builder_.CreateTrunc(builder_.CreateLShr(words, shift), wideType(load.getType()));
}

void Widener::scatter(const StoreInst& store, unsigned row, Value* mask) {
    const Value* pointer = store.getPointerOperand();
    const Value* value = store.getValueOperand();
    const unsigned bytes = elementBytesOf(store);
    if (machine_.fastScatter && bytes >= 4 && !value->getType()->isVectorTy())
        inherit(builder_.CreateMaskedScatter(lanesOf(value, row), pointersOf(addressesOf(pointer, row, bytes)),
                                             store.getAlign(), mask),
                store);
    else if (mask || machine_.gpu)
        runEachLane(store, row);
    else
        storeEach(store, lanesOf(value, row), value->getType(), laneAddresses(pointer, row, nullptr, bytes));
}

/// A lane's rows are the components of one floatN.
Widener::Rows Widener::accessDownRows(const Instruction& access) {
    const auto addresses = laneAddresses(getLoadStorePointerOperand(&access), 0, nullptr, elementBytesOf(access));
    Type* column = FixedVectorType::get(getLoadStoreType(&access), rows_);
    Rows rows(rows_);
    if (isa<LoadInst>(access)) {
        Value* whole = loadEach(access, column, addresses, getLoadStoreAlignment(&access));
        for (const auto [index, row] : enumerate(rows))
            row.lanes = componentOf(builder_, whole, rows_, index, true);
        return rows;
    }
    const auto parts =
        to_vector(map_range(seq(rows_), [&](unsigned row) { return lanesOf(access.getOperand(0), row); }));
    storeEach(access, fromComponents(builder_, parts, true), column, addresses);
    return rows;
}

} // namespace weft::compiler
