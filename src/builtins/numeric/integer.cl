// The integer functions for which libclc's are slow, wrong at the extremes, or hard to split by component.

#include "numeric/overloads.h"

// Operands beyond 24 bits give an unspecified result, so these are plain products, whose strides the tiler knows.
#define PRODUCTS_OF_24_BITS(n, T)                                                                                      \
    BUILTIN T##n mul24(T##n a, T##n b) {                                                                               \
        return as_##T##n(as_uint##n(a) * as_uint##n(b));                                                               \
    }                                                                                                                  \
    BUILTIN T##n mad24(T##n a, T##n b, T##n c) {                                                                       \
        return as_##T##n(as_uint##n(a) * as_uint##n(b) + as_uint##n(c));                                               \
    }
PRODUCTS_OF_24_BITS(, int)
PRODUCTS_OF_24_BITS(, uint)
FOR_EACH_WIDTH(PRODUCTS_OF_24_BITS, int)
FOR_EACH_WIDTH(PRODUCTS_OF_24_BITS, uint)

/// Built from 32-bit products, which vector units have.
BUILTIN ulong mul_hi(ulong a, ulong b) {
    const ulong low = UINT_MAX;
    ulong first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    ulong second = (a & low) * (b >> 32) + (first & low);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

BUILTIN long mul_hi(long a, long b) {
    return mul_hi((ulong)a, (ulong)b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

BUILTIN uint mad_sat(uint a, uint b, uint c) {
    return mul_hi(a, b) != 0 ? UINT_MAX : add_sat(a * b, c);
}
VECTORIZE_3(uint, mad_sat, uint, uint, uint)

BUILTIN ulong mad_sat(ulong a, ulong b, ulong c) {
    return mul_hi(a, b) != 0 ? ULONG_MAX : add_sat(a * b, c);
}

BUILTIN long mad_sat(long a, long b, long c) {
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define WIDE_PRODUCTS(T)                                                                                               \
    BUILTIN T mad_hi(T a, T b, T c) {                                                                                  \
        return (ulong)mul_hi(a, b) + c;                                                                                \
    }                                                                                                                  \
    VECTORIZE_2(T, mul_hi, T, T)                                                                                       \
    VECTORIZE_3(T, mad_hi, T, T, T)                                                                                    \
    VECTORIZE_3(T, mad_sat, T, T, T)
WIDE_PRODUCTS(long)
WIDE_PRODUCTS(ulong)

#define REDUCE_2(v, op) (v.s0 op v.s1)
#define REDUCE_3(v, op) (v.s0 op v.s1 op v.s2)
#define REDUCE_4(v, op) (REDUCE_2(v.lo, op) op REDUCE_2(v.hi, op))
#define REDUCE_8(v, op) (REDUCE_4(v.lo, op) op REDUCE_4(v.hi, op))
#define REDUCE_16(v, op) (REDUCE_8(v.lo, op) op REDUCE_8(v.hi, op))
#define WIDEN_SIGN_TESTS(n, T)                                                                                         \
    BUILTIN int any(T##n v) {                                                                                          \
        return REDUCE_##n(v, |) < 0;                                                                                   \
    }                                                                                                                  \
    BUILTIN int all(T##n v) {                                                                                          \
        return REDUCE_##n(v, &) < 0;                                                                                   \
    }
#define SIGN_TESTS(T)                                                                                                  \
    BUILTIN int any(T x) {                                                                                             \
        return x < 0;                                                                                                  \
    }                                                                                                                  \
    BUILTIN int all(T x) {                                                                                             \
        return x < 0;                                                                                                  \
    }                                                                                                                  \
    FOR_EACH_WIDTH(WIDEN_SIGN_TESTS, T)
SIGN_TESTS(char)
SIGN_TESTS(short)
SIGN_TESTS(int)
SIGN_TESTS(long)
