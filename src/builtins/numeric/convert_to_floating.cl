// Conversions to half, float and double. A directed rounding takes the nearest value, converts it back to see on
// which side it fell, and steps to its neighbour if that was the wrong side.

#include "numeric/conversion.h"

/// The neighbour of `x` that is `steps` further from zero.
#define NEIGHBOUR(T, Integer)                                                                                          \
    INLINE BUILTIN T neighbour(T x, int steps) {                                                                       \
        return as_##T((Integer)(as_##Integer(x) + steps));                                                             \
    }
NEIGHBOUR(half, short)
NEIGHBOUR(float, int)
NEIGHBOUR(double, long)

/// `tooHigh` and `tooLow` compare `nearest` with `x`.
#define DIRECTED_MODE(To, mode, From, tooHigh, tooLow, steps)                                                          \
    INLINE BUILTIN To round_##To##mode(From x) {                                                                       \
        To nearest = x;                                                                                                \
        bool negative = x < 0;                                                                                         \
        __attribute__((unused)) bool above = tooHigh, below = tooLow;                                                  \
        return neighbour(nearest, steps);                                                                              \
    }                                                                                                                  \
    CONVERSION(To, mode, From, round_##To##mode(x))
#define DIRECTED(To, From, tooHigh, tooLow)                                                                            \
    DIRECTED_MODE(To, _rtz, From, tooHigh, tooLow, -(negative ? below : above))                                        \
    DIRECTED_MODE(To, _rtp, From, tooHigh, tooLow, negative ? -below : below)                                          \
    DIRECTED_MODE(To, _rtn, From, tooHigh, tooLow, negative ? above : -above)

#define NEAREST(To, From) CAST(To, , From) CAST(To, _rte, From)
#define EXACT(To, From) NEAREST(To, From) CAST(To, _rtz, From) CAST(To, _rtp, From) CAST(To, _rtn, From)
#define NARROWED(To, From) NEAREST(To, From) DIRECTED(To, From, (From)nearest > x, (From)nearest < x)
/// The largest integers round up to a value that cannot be converted back.
#define FROM_WIDE_INTEGER(To, From, most)                                                                              \
    NEAREST(To, From)                                                                                                  \
    DIRECTED(To, From, (nearest >= (To)most) | (convert_##From##_sat(nearest) > x), convert_##From##_sat(nearest) < x)

#define FROM_SMALL_TYPES(To)                                                                                           \
    EXACT(To, char) EXACT(To, uchar) EXACT(To, short) EXACT(To, ushort) EXACT(To, half) EXACT(To, float)

FROM_SMALL_TYPES(double)
EXACT(double, int)
EXACT(double, uint)
EXACT(double, double)
FROM_WIDE_INTEGER(double, long, LONG_MAX)
FROM_WIDE_INTEGER(double, ulong, ULONG_MAX)

FROM_SMALL_TYPES(float)
FROM_WIDE_INTEGER(float, int, INT_MAX)
FROM_WIDE_INTEGER(float, uint, UINT_MAX)
FROM_WIDE_INTEGER(float, long, LONG_MAX)
FROM_WIDE_INTEGER(float, ulong, ULONG_MAX)
NARROWED(float, double)

/// A float that rounds to half, in every mode, as `x` would: if inexact, it is odd.
INLINE BUILTIN float towardHalf(double x) {
    float truncated = round_float_rtz(x);
    return as_float(as_uint(truncated) | (truncated != x));
}

/// An integer that float must round is far beyond half's range.
#define INTEGER_TOWARD_HALF(From)                                                                                      \
    INLINE BUILTIN float towardHalf(From x) {                                                                          \
        return x;                                                                                                      \
    }

#define HALF_THROUGH_FLOAT(From)                                                                                       \
    CONVERSION(half, , From, towardHalf(x))                                                                            \
    CONVERSION(half, _rte, From, towardHalf(x))                                                                        \
    CONVERSION(half, _rtz, From, convert_half_rtz(towardHalf(x)))                                                      \
    CONVERSION(half, _rtp, From, convert_half_rtp(towardHalf(x)))                                                      \
    CONVERSION(half, _rtn, From, convert_half_rtn(towardHalf(x)))
#define HALF_FROM_INTEGER(From) INTEGER_TOWARD_HALF(From) HALF_THROUGH_FLOAT(From)

EXACT(half, char)
EXACT(half, uchar)
EXACT(half, half)
NARROWED(half, float)
HALF_THROUGH_FLOAT(double)
HALF_FROM_INTEGER(short)
HALF_FROM_INTEGER(ushort)
HALF_FROM_INTEGER(int)
HALF_FROM_INTEGER(uint)
HALF_FROM_INTEGER(long)
HALF_FROM_INTEGER(ulong)
