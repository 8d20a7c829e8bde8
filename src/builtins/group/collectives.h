// What sub-group and work-group functions share: exchanging a value of any type, and the operations that combine two.
#pragma once

#include "group/lanes.h"
#include "types.h"

// exchange(x, lane) is the `x` of that lane, taken modulo the sub-group's width.
INLINE BUILTIN uint exchange(uint x, uint lane) {
    return __weft_shuffle(x, firstLane() | (lane & (__weft_sub_group_width() - 1)));
}
INLINE BUILTIN ulong exchange(ulong x, uint lane) {
    return (ulong)exchange((uint)(x >> 32), lane) << 32 | exchange((uint)x, lane);
}
#define EXCHANGE_AS(T, Bits, Word)                                                                                     \
    INLINE BUILTIN T exchange(T x, uint lane) {                                                                        \
        return as_##T((Bits)exchange((Word)as_##Bits(x), lane));                                                       \
    }
EXCHANGE_AS(char, uchar, uint)
EXCHANGE_AS(uchar, uchar, uint)
EXCHANGE_AS(short, ushort, uint)
EXCHANGE_AS(ushort, ushort, uint)
EXCHANGE_AS(half, ushort, uint)
EXCHANGE_AS(int, uint, uint)
EXCHANGE_AS(float, uint, uint)
EXCHANGE_AS(long, ulong, ulong)
EXCHANGE_AS(double, ulong, ulong)

#define EXCHANGE_COMPONENT(lane, i) exchange(x[i], lane)
/// Defines a function that takes the vector `x` from one lane.
#define VECTOR_BROADCAST(n, T, name)                                                                                   \
    BUILTIN T##n name(T##n x, uint lane) {                                                                             \
        return BY_COMPONENT(T, n, EXCHANGE_COMPONENT, lane);                                                           \
    }

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMBINE_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))

/// Calls F(type, operation, identity) for the operations that every collective function has.
#define CORE_OPERATIONS(T, least, greatest, F) F(T, add, 0) F(T, min, greatest) F(T, max, least)

/// A loop over 1, 2, 4 and so on below the sub-group's width, which unrolls once that is known.
#define FOR_EACH_STEP(step) _Pragma("unroll") for (uint step = 1; step < __weft_sub_group_width(); step *= 2)
