// The first step of every logarithm.
#pragma once

#include "numeric/real.h"

/// The number (1 + excess) * 2^exponent, with 1 + excess between sqrt(1/2) and sqrt(2).
typedef struct {
    real excess;
    real exponent;
} Logarithm;

/// Where the logarithm of x is infinite or NaN, so is the exponent, which then carries through to the result.
INLINE Logarithm splitLog(real x) {
    const real lift = 1 / REAL_EPSILON;
    real offset = lift + EXPONENT_BIAS;
    if (UNLIKELY(!isFiniteFrom(x, REAL_MIN))) {
        real edge = x == 0 ? INFINITY : x > 0 ? -INFINITY : NAN;
        offset = x > 0 && x < REAL_MIN ? offset + FRACTION_BITS : edge;
        x *= lift;
    }
    const Bits least = toBits(M_SQRT1_2);
    Bits bits = toBits(x) + (toBits(1) - least);
    real mantissa = fromBits((bits & (toBits(REAL_MIN) - 1)) + least);
    // Placing the field in the fraction of `lift` converts it without a 64-bit integer conversion.
    return (Logarithm){mantissa - 1, fromBits(bits >> FRACTION_BITS | toBits(lift)) - offset};
}
