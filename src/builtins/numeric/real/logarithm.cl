// Logarithms and inverse hyperbolic functions.

#include "numeric/exponential.h"
#include "numeric/logarithm.h"

/// ln(1 + f) - f, for the excess f of a Logarithm.
INLINE real logTail(real f) {
#if REAL_BITS == 32
    // Error 2^-25.0.
    return f * f *
           POLYNOMIAL(f, -0.499999911f, 0.333339512f, -0.250017911f, 0.199620605f, -0.165698111f, 0.149174616f,
                      -0.143117458f, 0.0874107629f);
#else
    // ln(1 + f) = 2 atanh(s), and 2s = f - sf. The polynomial is (2 atanh(s) - 2s) / s^3; error 2^-59.5.
    real s = f / (2 + f);
    real z = s * s;
    return s * mulAdd(z,
                      POLYNOMIAL(z, 0.6666666666666734, 0.3999999999941668, 0.28571428742020577, 0.22222198605445426,
                                 0.18183562855425361, 0.15314084090429278, 0.14795647203887366),
                      -f);
#endif
}

BUILTIN real log(real x) {
    Logarithm l = splitLog(x);
    return mulAdd(l.exponent, M_LN2, l.excess + logTail(l.excess));
}
VECTORIZE_1(real, log, real)

BUILTIN real log2(real x) {
    Logarithm l = splitLog(x);
    return mulAdd(l.excess + logTail(l.excess), M_LOG2E, l.exponent);
}
VECTORIZE_1(real, log2, real)

BUILTIN real log10(real x) {
    Logarithm l = splitLog(x);
    real low = mulAdd(logTail(l.excess), M_LOG10E, l.exponent * LOG10_2_LOW);
    return mulAdd(l.exponent, LOG10_2_HIGH, mulAdd(l.excess, M_LOG10E, low));
}
VECTORIZE_1(real, log10, real)

BUILTIN real log1p(real x) {
    real sum = 1 + x;
    Logarithm l = splitLog(sum);
    real lost = isFiniteFrom(sum, REAL_MIN) ? (x - (sum - 1)) / sum : 0;
    real low = mulAdd(l.exponent, LN2_LOW, lost) + logTail(l.excess);
    return withSignOf(mulAdd(l.exponent, LN2_HIGH, l.excess + low), x);
}
VECTORIZE_1(real, log1p, real)

/// ln(2x) where x is so large that its square might overflow, and otherwise ln(1 + excess).
INLINE real inverseHyperbolic(real x, real excess) {
    bool large = x > 4 / REAL_EPSILON;
    return log1p(large ? x : excess) + (large ? (real)M_LN2 : 0);
}

BUILTIN real asinh(real x) {
    real a = magnitude(x);
    return withSignOf(inverseHyperbolic(a, a + a * a / (1 + squareRoot(mulAdd(a, a, 1)))), x);
}
VECTORIZE_1(real, asinh, real)

BUILTIN real acosh(real x) {
    real t = x < 1 ? NAN : x - 1;
    return inverseHyperbolic(x, t + squareRoot(mulAdd(t, t, 2 * t)));
}
VECTORIZE_1(real, acosh, real)

BUILTIN real atanh(real x) {
    real a = magnitude(x);
    return withSignOf(0.5f * log1p(2 * a / (1 - a)), x);
}
VECTORIZE_1(real, atanh, real)
