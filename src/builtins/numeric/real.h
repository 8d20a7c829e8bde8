// The vocabulary of code that is written once for float and double. REAL_BITS says which `real` is.
#pragma once

#include "numeric/overloads.h"

#if REAL_BITS == 32
#define BY_TYPE(forFloat, forDouble) forFloat
#else
#define BY_TYPE(forFloat, forDouble) forDouble
#endif

#define real BY_TYPE(float, double)
#define real2 VECTOR(real, 2)
typedef BY_TYPE(uint, ulong) Bits;

#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define SIGN_BIT ((Bits)1 << (REAL_BITS - 1))
#define REAL_MIN BY_TYPE(FLT_MIN, DBL_MIN)
#define REAL_EPSILON BY_TYPE(FLT_EPSILON, DBL_EPSILON)
/// Adding this rounds a small number to an integer, which the low bits of the sum then hold.
#define ROUNDER (1.5f / REAL_EPSILON)

INLINE Bits toBits(real x) {
    return __builtin_astype(x, Bits);
}
INLINE real fromBits(Bits bits) {
    return __builtin_astype(bits, real);
}

// These few stand in for calls to the built-ins, so that a kernel has less to link and inline.
INLINE real magnitude(real x) {
    return __builtin_elementwise_abs(x);
}
INLINE real withSignOf(real x, real sign) {
    return __builtin_elementwise_copysign(x, sign);
}
INLINE real squareRoot(real x) {
    return __builtin_elementwise_sqrt(x);
}

/// a * b + c, rounded once or twice as the device prefers.
INLINE real mulAdd(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

/// `x`, negated if the top bit of `sign` is set.
INLINE real flipSign(real x, Bits sign) {
    return fromBits(toBits(x) ^ (sign & SIGN_BIT));
}

// Each is one instruction on x86, and lets a NaN `x` through.
INLINE real atMost(real x, real limit) {
    return limit < x ? limit : x;
}
INLINE real atLeast(real x, real limit) {
    return limit > x ? limit : x;
}
INLINE real within(real x, real limit) {
    return atMost(atLeast(x, -limit), limit);
}

/// Whether least <= x < infinity, for a positive `least`.
INLINE bool isFiniteFrom(real x, real least) {
    return toBits(x) - toBits(least) < toBits(INFINITY) - toBits(least);
}

/// 2^n, for n within the normal range.
INLINE real powerOfTwo(int n) {
    return fromBits((Bits)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

/// a * b + c without rounding the product, provided that the sum cancels most of it. Unlike fma(), it is quick on
/// every device.
INLINE real cancellingMulAdd(real a, real b, real c) {
    if (__weft_has_fma())
        return __builtin_elementwise_fma(a, b, c);
    const Bits upperHalf = ~(Bits)0 << (FRACTION_BITS + 2) / 2;
    real aHigh = fromBits(toBits(a) & upperHalf);
    real bHigh = fromBits(toBits(b) & upperHalf);
    real aLow = a - aHigh;
    real bLow = b - bHigh;
    real product = a * b;
    return (product + c) + (aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow);
}

/// A number of about twice the precision: high + low.
typedef struct {
    real high;
    real low;
} Extended;

INLINE Extended exactProduct(real a, real b) {
    return (Extended){a * b, cancellingMulAdd(a, b, -(a * b))};
}

INLINE Extended exactSum(real larger, real smaller) {
    real sum = larger + smaller;
    return (Extended){sum, larger - sum + smaller};
}

INLINE Extended extendedProduct(Extended a, real b) {
    Extended product = exactProduct(a.high, b);
    return (Extended){product.high, mulAdd(a.low, b, product.low)};
}

/// The polynomial that has every `step`th of these coefficients.
INLINE real horner(real x, const private real* coefficients, int count, int step) {
    const int last = (count - 1) / step * step;
    real sum = coefficients[last];
#pragma unroll
    for (int i = last - step; i >= 0; i -= step)
        sum = mulAdd(sum, x, coefficients[i]);
    return sum;
}

/// A long polynomial runs as two or three chains, to cut the latency. The constant term comes last, for accuracy.
INLINE real polynomial(real x, const private real* c, int count) {
    if (count < 8)
        return horner(x, c, count, 1);
    const int chains = count < 16 ? 2 : 3;
    const real step = chains == 2 ? x * x : x * x * x;
    real sum = horner(step, c + chains, count - chains, chains);
    if (chains > 2)
        sum = mulAdd(sum, x, horner(step, c + 2, count - 2, chains));
    sum = mulAdd(sum, x, horner(step, c + 1, count - 1, chains));
    return mulAdd(sum, x, c[0]);
}

/// The polynomial with these coefficients, lowest power first. The error stated beside each use is the relative
/// error that the fit alone causes in the function, for float and then for double.
#define POLYNOMIAL(x, ...)                                                                                             \
    ({                                                                                                                 \
        const real coefficients[] = {__VA_ARGS__};                                                                     \
        polynomial(x, coefficients, sizeof coefficients / sizeof(real));                                               \
    })
