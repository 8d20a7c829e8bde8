// cl_khr_extended_bit_ops.

#include "numeric/overloads.h"

// Shifts take their count modulo the width, so an empty field, which would shift by the whole width, is set apart.
#define BIT_OPERATIONS_ON(n, T, S, U)                                                                                  \
    BUILTIN T##n bitfield_insert(T##n base, T##n field, uint offset, uint count) {                                     \
        U mask = count == 0 ? 0 : (U) - 1 >> (8 * sizeof(T) - count) << offset;                                        \
        return bitselect(base, as_##T##n((U##n)(as_##U##n(field) << (U)offset)), (T##n)(T)mask);                       \
    }                                                                                                                  \
    EXTRACT(n, T, S, signed)                                                                                           \
    EXTRACT(n, T, U, unsigned)                                                                                         \
    BUILTIN T##n bit_reverse(T##n x) {                                                                                 \
        return __builtin_elementwise_bitreverse(x);                                                                    \
    }
#define EXTRACT(n, T, Result, kind)                                                                                    \
    BUILTIN Result##n bitfield_extract_##kind(T##n base, uint offset, uint count) {                                    \
        Result##n raised = as_##Result##n(base) << (Result)(8 * sizeof(T) - count - offset);                           \
        return count == 0 ? (Result##n)0 : raised >> (Result)(8 * sizeof(T) - count);                                  \
    }
#define BIT_OPERATIONS(n, S) BIT_OPERATIONS_ON(n, S, S, u##S) BIT_OPERATIONS_ON(n, u##S, S, u##S)
#define AT_EVERY_WIDTH(S) BIT_OPERATIONS(, S) FOR_EACH_WIDTH(BIT_OPERATIONS, S)

AT_EVERY_WIDTH(char)
AT_EVERY_WIDTH(short)
AT_EVERY_WIDTH(int)
AT_EVERY_WIDTH(long)
