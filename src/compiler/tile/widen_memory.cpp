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

/// A span may be this many times as long as the data that it is for.
constexpr std::int64_t sparsestSpan = 4;

constexpr std::uint64_t lineBytes = 64;
constexpr std::uint64_t pageBytes = 4096;
constexpr std::uint64_t fetchAheadBytes = 512;

/// Whether a vector of the accessed type lies in memory as an array of it does.
bool isPacked(const Instruction& access) {
    Type* element = getLoadStoreType(&access)->getScalarType();
    return access.getDataLayout().getTypeSizeInBits(element) == elementBytesOf(access) * 8;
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
    // A lane's own load does as well as a span once it fills half of a 128-bit block.
    if (std::abs(step) > components && components * bytes >= 8 && components > 1)
        return 0;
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
    const bool unmasked = machine_.gpu || !maskable;
    Value* safe = !mask || !unmasked ? nullptr : machine_.gpu ? all(mask) : staysInPage(load, row);
    fetchAhead(load, row);
    return branchOn(
        both(safe, holdsOf(pointer, row)), [&] { return loadSpan(load, row, unmasked ? nullptr : mask); }, byLane);
}

/// Reading past a buffer's end does no harm within a page that some active lane reads anyway.
Value* Widener::staysInPage(const LoadInst& load, unsigned row) {
    const Span span(load, shapes_.of(load.getPointerOperand()), width_);
    Value* mask = activeLanes(load, row);
    Value* start = builder_.CreatePtrToInt(builder_.CreateFreeze(spanStart(load, row, mask)), builder_.getInt64Ty());
    Value* within = builder_.CreateICmpSLE(builder_.CreateAnd(start, pageBytes - 1),
                                           builder_.getInt64(pageBytes - span.length * elementBytesOf(load)));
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
