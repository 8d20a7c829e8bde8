// Written as one shuffle, these come out of LLVM three times as long as they need be. SIMD units shuffle cheaply only
// within 128-bit blocks, and shift cheaply within words, so `simd` asks for those steps to be spelt out.
#include "compiler/tile/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr unsigned blockBits = 128;
constexpr unsigned wordBits = 32;

unsigned lengthOf(const Value* vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
}

unsigned elementBitsOf(const Value* vector) {
    return vector->getType()->getScalarSizeInBits();
}

Value* reinterpret(IRBuilder<>& builder, Value* vector, Type* element) {
    const unsigned length = lengthOf(vector) * elementBitsOf(vector) / element->getScalarSizeInBits();
    return builder.CreateBitCast(vector, FixedVectorType::get(element, length));
}

/// Keeps LLVM from merging the shuffles on either side. It costs no instruction.
Value* fence(IRBuilder<>& builder, Value* vector) {
    Value* real =
        reinterpret(builder, vector, elementBitsOf(vector) == 64 ? builder.getDoubleTy() : builder.getFloatTy());
    return builder.CreateBitCast(builder.CreateArithmeticFence(real, real->getType()), vector->getType());
}

/// Within each block, alternates runs of `run` elements from one half of `a` and of `b`.
Value* unpack(IRBuilder<>& builder, Value* a, Value* b, unsigned run, bool upper) {
    const unsigned block = blockBits / elementBitsOf(a);
    SmallVector<int> picks;
    for (unsigned place = 0; place < lengthOf(a); ++place) {
        const unsigned within = place % block;
        picks.push_back(place - within + (upper ? block / 2 : 0) + within / (2 * run) * run + within % run +
                        within / run % 2 * lengthOf(a));
    }
    return builder.CreateShuffleVector(a, b, picks);
}

/// Row `index` of the transposition of each square of blocks: 4 by 4 words, or 2 by 2 double words.
Value* transposedRow(IRBuilder<>& builder, ArrayRef<Value*> rows, unsigned index) {
    if (rows.size() == 2)
        return unpack(builder, rows[0], rows[1], 1, index == 1);
    return unpack(builder, unpack(builder, rows[0], rows[1], 1, index >= 2),
                  unpack(builder, rows[2], rows[3], 1, index >= 2), 2, index % 2 == 1);
}

/// The side of the squares to transpose, or 0 if the elements do not form any.
unsigned squareSide(unsigned bits, unsigned components, unsigned lanes) {
    const unsigned side = bits == 32 || bits == 64 ? blockBits / bits : 0;
    return side > 0 && components % side == 0 && lanes % side == 0 ? side : 0;
}

bool packsIntoWords(unsigned bits, unsigned components) {
    return (bits == 8 || bits == 16) && bits * components % wordBits == 0;
}

} // namespace

Value* componentOf(IRBuilder<>& builder, Value* whole, unsigned components, unsigned index, bool simd) {
    const unsigned lanes = lengthOf(whole) / components;
    const unsigned bits = elementBitsOf(whole);
    if (components == 1)
        return whole;
    if (simd && packsIntoWords(bits, components)) {
        const unsigned perWord = wordBits / bits;
        Value* word = componentOf(builder, reinterpret(builder, whole, builder.getInt32Ty()), components / perWord,
                                  index / perWord, simd);
        Value* part = builder.CreateTrunc(builder.CreateLShr(builder.CreateFreeze(word), index % perWord * bits),
                                          word->getType()->getWithNewBitWidth(bits));
        return reinterpret(builder, part, whole->getType()->getScalarType());
    }
    const unsigned side = simd ? squareSide(bits, components, lanes) : 0;
    if (side == 0)
        return builder.CreateShuffleVector(whole, createStrideMask(index, components, lanes));

    SmallVector<Value*> rows;
    for (unsigned row = 0; row < side; ++row) {
        SmallVector<int> picks;
        for (unsigned place = 0; place < lanes; ++place)
            picks.push_back((place / side * side + row) * components + index / side * side + place % side);
        rows.push_back(fence(builder, builder.CreateShuffleVector(whole, picks)));
    }
    return transposedRow(builder, rows, index % side);
}

Value* fromComponents(IRBuilder<>& builder, ArrayRef<Value*> parts, bool simd) {
    const unsigned components = parts.size();
    const unsigned lanes = lengthOf(parts.front());
    const unsigned bits = elementBitsOf(parts.front());
    if (components == 1)
        return parts.front();
    if (simd && packsIntoWords(bits, components)) {
        SmallVector<Value*> words;
        for (const auto [index, part] : enumerate(parts)) {
            const unsigned shift = index * bits % wordBits;
            Value* own = reinterpret(builder, builder.CreateFreeze(part), builder.getIntNTy(bits));
            own = builder.CreateShl(builder.CreateZExt(own, own->getType()->getWithNewBitWidth(wordBits)), shift);
            words.push_back(shift == 0 ? own : builder.CreateOr(words.pop_back_val(), own));
        }
        return reinterpret(builder, fromComponents(builder, words, simd), parts.front()->getType()->getScalarType());
    }
    const unsigned side = simd ? squareSide(bits, components, lanes) : 0;
    if (side == 0)
        return builder.CreateShuffleVector(concatenateVectors(builder, parts), createInterleaveMask(lanes, components));

    SmallVector<Value*> rows;
    for (unsigned row = 0; row < components; ++row)
        rows.push_back(fence(builder, transposedRow(builder, parts.slice(row / side * side, side), row % side)));
    SmallVector<int> picks;
    for (unsigned lane = 0; lane < lanes; ++lane)
        for (unsigned component = 0; component < components; ++component)
            picks.push_back((component / side * side + lane % side) * lanes + lane / side * side + component % side);
    return builder.CreateShuffleVector(concatenateVectors(builder, rows), picks);
}

} // namespace weft::compiler
