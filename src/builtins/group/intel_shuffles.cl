// The shuffles of cl_intel_subgroups, and the names that its char and short variants give to the collectives.
#include "group/collectives.h"

/// An exchange moves a word, so narrow components travel several at a time.
#define WIDENED(n, T, name, OPERANDS)                                                                                  \
    if (sizeof(T) >= 4 || sizeof(T##n) < 4)                                                                            \
        return BY_COMPONENT(T, n, OF_##OPERANDS, name);                                                                \
    T##n result;                                                                                                       \
    _Pragma("unroll") for (uint i = 0; i < sizeof result / 4; ++i) WORD(result) = name(WORDS_##OPERANDS, operand);     \
    return result
#define WORD(vector) ((private uint*)&vector)[i]
#define WORDS_ONE WORD(a)
#define WORDS_TWO WORD(a), WORD(b)
#define OF_ONE(name, i) name(a[i], operand)
#define OF_TWO(name, i) name(a[i], b[i], operand)

#define WIDEN_SHUFFLE(n, T, name)                                                                                      \
    BUILTIN T##n name(T##n a, uint operand) {                                                                          \
        WIDENED(n, T, name, ONE);                                                                                      \
    }
#define WIDEN_SHIFT(n, T, name)                                                                                        \
    BUILTIN T##n name(T##n a, T##n b, uint operand) {                                                                  \
        WIDENED(n, T, name, TWO);                                                                                      \
    }

// The two shifts see their operands as one row of twice the sub-group's size.
#define SHUFFLES(T)                                                                                                    \
    BUILTIN T intel_sub_group_shuffle(T x, uint lane) {                                                                \
        return exchange(x, lane);                                                                                      \
    }                                                                                                                  \
    BUILTIN T intel_sub_group_shuffle_xor(T x, uint mask) {                                                            \
        return exchange(x, ownLane() ^ mask);                                                                          \
    }                                                                                                                  \
    BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                                            \
        const uint place = ownLane() + delta;                                                                          \
        const bool wraps = place >= get_max_sub_group_size();                                                          \
        const uint lane = wraps ? place - get_max_sub_group_size() : place;                                            \
        const T near = exchange(current, lane);                                                                        \
        const T far = exchange(next, lane);                                                                            \
        return wraps ? far : near;                                                                                     \
    }                                                                                                                  \
    BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                                          \
        return intel_sub_group_shuffle_down(previous, current, get_max_sub_group_size() - delta);                      \
    }                                                                                                                  \
    FOR_EACH_WIDTH(WIDEN_SHUFFLE, T, intel_sub_group_shuffle)                                                          \
    FOR_EACH_WIDTH(WIDEN_SHUFFLE, T, intel_sub_group_shuffle_xor)                                                      \
    FOR_EACH_WIDTH(WIDEN_SHIFT, T, intel_sub_group_shuffle_down)                                                       \
    FOR_EACH_WIDTH(WIDEN_SHIFT, T, intel_sub_group_shuffle_up)

TYPES_OF(FOR_EACH_SCALAR, SHUFFLES)

#define BROADCAST(n, T)                                                                                                \
    BUILTIN T##n intel_sub_group_broadcast(T##n x, uint lane) {                                                        \
        return sub_group_broadcast(x, lane);                                                                           \
    }
#define BROADCASTS(T) BROADCAST(, T) FOR_EACH_WIDTH(BROADCAST, T)

#define COLLECTIVE(T, name)                                                                                            \
    BUILTIN T intel_sub_group_##name(T x) {                                                                            \
        return sub_group_##name(x);                                                                                    \
    }
#define COLLECTIVES(T, operation, identity)                                                                            \
    COLLECTIVE(T, reduce_##operation)                                                                                  \
    COLLECTIVE(T, scan_inclusive_##operation) COLLECTIVE(T, scan_exclusive_##operation)

TYPES_OF(FOR_EACH_NARROW_INTEGER, BROADCASTS)
FOR_EACH_NARROW_INTEGER(CORE_OPERATIONS, COLLECTIVES)
