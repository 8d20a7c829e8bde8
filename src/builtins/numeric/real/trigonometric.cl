#include "numeric/trigonometric.h"

/// The binary digits of 2/pi, from the 64 zeros before the point.
static constant ulong twoOverPi[] = {
    0,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
#if REAL_BITS == 64
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
#endif
};

typedef unsigned _BitInt(128) Wide;

INLINE ulong digitsFrom(uint position) {
    constant ulong* words = &twoOverPi[position / 64];
    return words[0] << position % 64 | words[1] >> 1 >> (63 - position % 64);
}

/// Payne and Hanek's reduction, for a positive x of any size: it multiplies by only those digits of 2/pi that
/// affect the quadrant and the fraction.
INLINE Angle reduceFar(real x) {
    ulong mantissa = (toBits(x) & (toBits(REAL_MIN) - 1)) | toBits(REAL_MIN);
    // Digits before this one add multiples of four quadrants.
    uint position = (uint)(toBits(x) >> FRACTION_BITS) - (EXPONENT_BIAS + FRACTION_BITS) + 62;
    Wide turns = (Wide)digitsFrom(position) << 64 | digitsFrom(position + 64);
    turns *= mantissa;
#if REAL_BITS == 64
    turns += (Wide)digitsFrom(position + 128) * mantissa >> 64;
#endif
    Bits quadrant = (turns + ((Wide)1 << 125)) >> 126;

    // The signed fraction of a quadrant, in parts that each convert exactly.
    const ulong part = (1UL << 42) - 1;
    double first = 0x1p-42 * ((long)(turns >> 62) >> 22);
    double second = 0x1p-84 * (long)((ulong)(turns >> 42) & part);
#if REAL_BITS == 32
    real rest = (first + second) * M_PI_2;
#else
    double third = 0x1p-126 * (long)((ulong)turns & part);
    Extended fraction = exactSum(first, second);
    Extended product = extendedProduct((Extended){HALF_PI_HIGH, HALF_PI_MIDDLE}, fraction.high);
    real rest = product.high + mulAdd(fraction.low + third, HALF_PI_HIGH, product.low);
#endif
    return (Angle){x < INFINITY ? rest : NAN, quadrant};
}

COLD real farSine(real x, uint quadrants) {
    Angle angle = reduceFar(x);
    angle.quadrant += quadrants;
    return sine(angle);
}

COLD real farTangent(real x) {
    return tangent(reduceFar(x));
}

// The usual result is computed before the branch, where calls with the same argument can share it.

BUILTIN real sin(real x) {
    real a = magnitude(x);
    real result = flipSign(sine(reduceNear(a)), toBits(x));
    if (UNLIKELY(a >= NEAR_LIMIT))
        result = farSine(a, x < 0 ? 2 : 0);
    return result;
}
VECTORIZE_1(real, sin, real)

BUILTIN real cos(real x) {
    real a = magnitude(x);
    real result = cosine(reduceNear(a));
    if (UNLIKELY(a >= NEAR_LIMIT))
        result = farSine(a, 1);
    return result;
}
VECTORIZE_1(real, cos, real)

BUILTIN real tan(real x) {
    real a = magnitude(x);
    real result = tangent(reduceNear(a));
    if (UNLIKELY(a >= NEAR_LIMIT))
        result = farTangent(a);
    return flipSign(result, toBits(x));
}
VECTORIZE_1(real, tan, real)

BUILTIN real sincos(real x, private real* cosineOut) {
    *cosineOut = cos(x);
    return sin(x);
}
VECTORIZE_WITH_OUTPUT(1, real, sincos, real)

/// The angle |x| * pi. Only the last multiplication rounds.
INLINE Angle reduceHalfTurns(real x) {
    real a = magnitude(x);
    a = mulAdd(__builtin_elementwise_trunc(0.5f * a), -2, a);
    real rounded = mulAdd(a, 2, ROUNDER);
    return (Angle){mulAdd(rounded - ROUNDER, -0.5f, a) * (real)M_PI, toBits(rounded)};
}

// Adding zero makes every zero positive, which gives these three functions their specified signs.

BUILTIN real sinpi(real x) {
    return flipSign(sine(reduceHalfTurns(x)) + 0, toBits(x));
}
VECTORIZE_1(real, sinpi, real)

BUILTIN real cospi(real x) {
    return cosine(reduceHalfTurns(x)) + 0;
}
VECTORIZE_1(real, cospi, real)

BUILTIN real tanpi(real x) {
    return sinpi(x) / cospi(x);
}
VECTORIZE_1(real, tanpi, real)
