// Loads and stores. Lanes that lie close together share one wide access, a span. An inactive lane touches memory only
// where nobody can tell: in a CPU's padded local and private memory, or reading within a page that is surely there.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr std::uint64_t lineBytes = 64;
constexpr std::uint64_t pageBytes = 4096;
constexpr std::uint64_t fetchAheadBytes = 512;

} // namespace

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
    if (load.isAtomic())
        return runEachLane(load, row);
    if (!isPacked(load))
        return gatherOddLength(load, row, mask);
    if (address.kind == Shape::Likely && address.stride == 0) {
        Value* usual = both(mask_.size() > 1 ? any(mask) : nullptr, holdsOf(pointer, row));
        const auto once = [&] { return splat(copyWith(load, [&](const Value* v) { return firstOf(v, row); })); };
        return branchOn(usual, once, byLane);
    }
    const std::optional<Span> span = Span::of(load, shapes_);
    if (!span)
        return byLane();
    const bool maskable =
        paddedMemory(pointer) ||
        (!span->shared && (machine_.maskRegisters || (machine_.maskedWords && elementBytesOf(load) >= 4)));
    const bool unmasked = machine_.gpu || !maskable;
    Value* safe = !mask || !unmasked ? nullptr : machine_.gpu ? all(mask) : staysInPage(load, *span, row);
    fetchAhead(load, row);
    const bool mayAdjoin = mask && paddedMemory(pointer) && span->inOrder() && shapes_.tiling().speculative;
    return branchOn(
        both(safe, holdsOf(pointer, row)), [&] { return loadSpan(load, *span, row, unmasked ? nullptr : mask); },
        [&] { return mayAdjoin ? gatherUnlessAdjacent(load, row, mask) : byLane(); });
}

/// Reading past a buffer's end does no harm within a page that some active lane reads anyway.
Value* Widener::staysInPage(const LoadInst& load, const Span& span, unsigned row) {
    Value* mask = activeLanes(load, row);
    Value* start =
        builder_.CreatePtrToInt(builder_.CreateFreeze(spanStart(load, span, row, mask)), builder_.getInt64Ty());
    Value* within = builder_.CreateICmpSLE(builder_.CreateAnd(start, pageBytes - 1),
                                           builder_.getInt64(pageBytes - span.extent * elementBytesOf(load)));
    return both(mask_.size() > 1 ? any(mask) : nullptr, within);
}

/// A loop that strides through memory gives the hardware more streams than it can follow, so each round fetches what
/// the same round of a later tile will need.
void Widener::fetchAhead(const LoadInst& load, unsigned row) {
    const std::int64_t bytes = shapes_.of(load.getPointerOperand()).stride * width_;
    if (!shapes_.tiling().streaming || load.getPointerAddressSpace() != GlobalSpace ||
        !tree_.loops().getLoopFor(load.getParent()))
        return;
    for (std::int64_t offset = 0; offset < bytes; offset += lineBytes) {
        Value* line =
            builder_.CreatePtrAdd(firstOf(load.getPointerOperand(), row), builder_.getInt64(fetchAheadBytes + offset));
        builder_.CreateIntrinsic(Intrinsic::prefetch, line->getType(),
                                 {line, builder_.getInt32(0), builder_.getInt32(2), builder_.getInt32(1)});
    }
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
    const std::optional<Span> span = Span::of(store, shapes_);
    const auto whole = [&] { return storeSpan(store, *span, row, nullptr), nullptr; };
    const auto masked = [&] { return storeSpan(store, *span, row, mask), nullptr; };
    const bool cheapMasks = paddedMemory(pointer) || (machine_.maskRegisters && !machine_.gpu);
    if (!span || (!span->dense() && !cheapMasks))
        byLane();
    else if (cheapMasks)
        branchOn(holdsOf(pointer, row), masked, byLane);
    else if (address.kind != Shape::Likely && machine_.maskedWords && elementBytesOf(store) >= 4 && !machine_.gpu)
        branchOn(all(mask), whole, masked);
    else
        branchOn(both(all(mask), holdsOf(pointer, row)), whole, byLane);
}

Value* Widener::spanStart(const Instruction& access, const Span& span, unsigned row, Value* mask) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    Value* start = shapes_.of(pointer).patterned() ? firstOf(pointer, row) : computeFirst(pointer, row);
    if (span.start != 0)
        start = builder_.CreatePtrAdd(start, builder_.getInt64(span.start));
    // An idle row's address may be anywhere, padding or not.
    if (const Argument* memory = paddedMemory(pointer); memory && mask && mask_.size() > 1)
        start = builder_.CreateSelect(any(mask), start,
                                      builder_.CreateAddrSpaceCast(firstOf(memory, row), start->getType()));
    return start;
}

Value* Widener::loadSpan(const LoadInst& load, const Span& span, unsigned row, Value* mask) {
    Value* start = spanStart(load, span, row, mask);
    const auto read = [&](Type* type, std::uint64_t element) {
        const std::uint64_t offset = element * elementBytesOf(load);
        Value* address = offset ? builder_.CreatePtrAdd(start, builder_.getInt64(offset)) : start;
        return inherit(builder_.CreateAlignedLoad(type, address, commonAlignment(span.align, offset)), load);
    };

    SmallVector<int> places = span.places;
    Value* loaded = nullptr;
    if (paddedMemory(load.getPointerOperand()) || (!mask && span.extent == span.owners.size())) {
        loaded = read(span.type(), 0);
    } else if (mask) {
        loaded = inherit(builder_.CreateMaskedLoad(span.type(), start, span.align, span.expand(builder_, mask)), load);
    } else {
        // The gap after the last lane may lie past the buffer, so the last piece moves back to end with that lane.
        const unsigned piece = span.owners.size() / 2;
        const unsigned gap = span.owners.size() - span.extent;
        Type* half = FixedVectorType::get(span.element, piece);
        loaded = concatenateVectors(builder_, {read(half, 0), read(half, piece - gap)});
        for (int& place : places)
            place += place >= static_cast<int>(piece) ? gap : 0;
    }
    return span.inOrder() ? loaded : builder_.CreateShuffleVector(loaded, places);
}

void Widener::storeSpan(const StoreInst& store, const Span& span, unsigned row, Value* mask) {
    Value* start = spanStart(store, span, row, mask);
    Value* value = lanesOf(store.getValueOperand(), row);
    if (!span.inOrder())
        value = builder_.CreateShuffleVector(value, span.owners);
    if (mask || !span.dense()) {
        Value* written = span.expand(builder_, mask);
        if (!paddedMemory(store.getPointerOperand())) {
            inherit(builder_.CreateMaskedStore(value, start, span.align, written), store);
            return;
        }
        // The freeze keeps LLVM from turning this back into a masked store, which is slow without mask registers.
        Value* old = builder_.CreateAlignedLoad(span.type(), start, span.align);
        value = builder_.CreateSelect(written, value, machine_.maskRegisters ? old : builder_.CreateFreeze(old));
    }
    storeWhole(store, value, start, span.align);
}

/// Whole cache lines of a buffer that is only written need not be read first.
void Widener::storeWhole(const StoreInst& store, Value* value, Value* start, Align align) {
    const auto write = [&](Align known) { return inherit(builder_.CreateAlignedStore(value, start, known), store); };
    const bool streams = shapes_.tiling().streaming && store.getPointerAddressSpace() == GlobalSpace &&
                         layout_.getTypeStoreSize(value->getType()) % lineBytes == 0 &&
                         none_of(instructions(tree_.function()), [&](const Instruction& other) {
                             return other.mayReadFromMemory() && mayOverlap(store, other);
                         });
    if (!streams) {
        write(align);
        return;
    }
    Value* misalignment = builder_.CreateAnd(builder_.CreatePtrToInt(start, builder_.getInt64Ty()), lineBytes - 1);
    const auto around = [&] {
        write(Align(lineBytes))
            ->setMetadata(LLVMContext::MD_nontemporal,
                          MDNode::get(store.getContext(), ConstantAsMetadata::get(builder_.getInt32(1))));
        // Without this, the two stores would be merged into a plain one.
        builder_.CreateIntrinsic(Intrinsic::sideeffect, {});
        return nullptr;
    };
    branchOn(builder_.CreateIsNull(misalignment), around, [&] { return write(align), nullptr; });
}

} // namespace weft::compiler
