// Exponential and hyperbolic functions.

#include "numeric/exponential.h"

#define EXP_LIMIT BY_TYPE(160, 1400)
/// Beyond this, e^-x is lost beside 1.
#define EXP_NEGLIGIBLE BY_TYPE(20, 40)
/// What log2(e) loses by rounding to a float.
#define LOG2E_LOW 0x1.4ae0cp-26f

BUILTIN real exp(real x) {
#if REAL_BITS == 32
    // The GPU's instruction is within 2 ulp. What a normal 2^n cannot take stays in its operand, and overflows there.
    if (__weft_on_gpu()) {
        const float rounder = ROUNDER + EXPONENT_BIAS;
        // n goes from -126 to 127. Clamping a result to between 0 and 1 is free there.
        float share = fmin(fmax(mulAdd(x, M_LOG2E / 253, 126.0f / 253), 0.0f), 1.0f);
        float rounded = mulAdd(share, 253, rounder - 126);
        float rest = mulAdd(x, LOG2E_LOW, mulAdd(x, M_LOG2E, rounder - rounded));
        return __weft_approx_exp2(rest) * fromBits(toBits(rounded) << FRACTION_BITS);
    }
#endif
    return valueOf(splitExp(within(x, EXP_LIMIT)));
}
VECTORIZE_1(real, exp, real)

BUILTIN real exp2(real x) {
    x = within(x, EXP2_LIMIT);
    real rounded = x + SCALE_ROUNDER;
    return scale(exp2NearZero(x - (rounded - SCALE_ROUNDER)), rounded);
}
VECTORIZE_1(real, exp2, real)

BUILTIN real exp10(real x) {
    x = within(x, BY_TYPE(70, 600));
    real rounded = mulAdd(x, M_LN10 / M_LN2, SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    real r = mulAdd(n, -LOG10_2_LOW, mulAdd(n, -LOG10_2_HIGH, x));
    // (10^r - 1) / r for |r| <= log10(2) / 2; error 2^-28.1, 2^-57.2.
    real slope = BY_TYPE(POLYNOMIAL(r, 2.30258512f, 2.65094829f, 2.03465581f, 1.1713531f, 0.541837811f, 0.204503939f),
                         POLYNOMIAL(r, 2.302585092994046, 2.650949055239206, 2.0346785922933197, 1.1712551489079894,
                                    0.5393829292301117, 0.20699584956510622, 0.06808936187902712, 0.0195976176368962,
                                    0.005014057006858729, 0.0011575989669579969, 0.00024000741746757723));
    return scale(mulAdd(r, slope, 1), rounded);
}
VECTORIZE_1(real, exp10, real)

BUILTIN real expm1(real x) {
    // Working with half of the result keeps 2^n finite for as long as the result is.
    Exponential e = splitExp(atMost(atLeast(x, -EXP_NEGLIGIBLE), BY_TYPE(89, 710)));
    real halfPower = fromBits((toBits(e.rounded) - (EXPONENT_BIAS + 1)) << FRACTION_BITS);
    real result = 2 * mulAdd(halfPower, e.excess, halfPower - 0.5f);
    return magnitude(x) < REAL_EPSILON / 4 ? x : result;
}
VECTORIZE_1(real, expm1, real)

/// e^|x| / 2, which is finite a little longer than e^|x|.
INLINE real halfExp(real x) {
    Exponential e = splitExp(atMost(magnitude(x), EXP_LIMIT));
    e.rounded -= 1;
    return valueOf(e);
}

BUILTIN real cosh(real x) {
    real h = halfExp(x);
    return h + 0.25f / h;
}
VECTORIZE_1(real, cosh, real)

BUILTIN real sinh(real x) {
    real h = halfExp(x);
    real z = x * x;
    // (sinh(x) - x) / x^3 for |x| <= 1; error 2^-25.2, 2^-61.5.
    real tail =
        BY_TYPE(POLYNOMIAL(z, 0.166667178f, 0.00833022315f, 0.000203766424f),
                POLYNOMIAL(z, 0.16666666666666669, 0.00833333333333297, 0.00019841269841531183, 2.7557319130390433e-06,
                           2.5052126853731286e-08, 1.6057000735949774e-10, 7.765890454634641e-13));
    return z < 1 ? mulAdd(x, z * tail, x) : withSignOf(h - 0.25f / h, x);
}
VECTORIZE_1(real, sinh, real)

BUILTIN real tanh(real x) {
    real e = boundedExpm1(atMost(2 * magnitude(x), EXP_NEGLIGIBLE));
#if REAL_BITS == 32
    if (__weft_on_gpu()) {
        float inverse = __weft_approx_reciprocal(e + 2);
        return flipSign(e > 2 ? mulAdd(inverse, -2, 1) : e * inverse, toBits(x));
    }
#endif
    return flipSign(e / (e + 2), toBits(x));
}
VECTORIZE_1(real, tanh, real)
