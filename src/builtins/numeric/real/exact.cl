// Functions whose result is exact or rounded once.

#include "numeric/real.h"

BUILTIN real round(real x) {
    // Adding 1/2 itself would carry the number just below 1/2 up to 1.
    return __builtin_elementwise_trunc(x + withSignOf(0.5f - REAL_EPSILON / 4, x));
}
VECTORIZE_1(real, round, real)

BUILTIN real sign(real x) {
    return x == x ? withSignOf(x == 0 ? 0 : 1, x) : 0;
}
VECTORIZE_1(real, sign, real)

BUILTIN real fract(real x, private real* whole) {
    *whole = __builtin_elementwise_floor(x);
    real fraction = atMost(x - *whole, 1 - REAL_EPSILON / 2);
    return x == 0 || magnitude(x) == INFINITY ? withSignOf(0, x) : fraction;
}
VECTORIZE_WITH_OUTPUT(1, real, fract, real)

INLINE int normalExponent(int n) {
    return __builtin_elementwise_min(__builtin_elementwise_max(n, 1 - EXPONENT_BIAS), EXPONENT_BIAS);
}

BUILTIN real ldexp(real x, int n) {
    // If an earlier factor makes a denormal, the last makes it zero; so no result is rounded twice.
    int last = normalExponent(n);
    int middle = normalExponent(n - last);
    int first = normalExponent(n - last - middle);
    return x * powerOfTwo(first) * powerOfTwo(middle) * powerOfTwo(last);
}
VECTORIZE_2(real, ldexp, real, int)
VECTORIZE_FIRST(real, ldexp, int)

/// A division finds quotients below this to within one.
#define QUOTIENT_LIMIT (0.25f / REAL_EPSILON)
/// The low bits of the quotient that remquo returns.
#define QUOTIENT_MASK 0x7f

/// a modulo b, for a quotient below QUOTIENT_LIMIT.
INLINE real shortModulo(real a, real b) {
    real rest = fma(-__builtin_elementwise_trunc(a / b), b, a);
    return rest < 0 ? rest + b : rest;
}

/// Long division, many bits at a time.
COLD real longModulo(real a, real b) {
    while (a >= b)
        a = shortModulo(a, ldexp(b, max(ilogb(a) - ilogb(b) - (FRACTION_BITS - 3), 0)));
    return a;
}

/// A dividend with the same remainder and low quotient bits as `a`, and a quotient below QUOTIENT_LIMIT.
INLINE real shortDividend(real a, real b) {
    if (UNLIKELY(a > b * QUOTIENT_LIMIT))
        return a < INFINITY && b > 0 ? longModulo(a, b * (QUOTIENT_MASK + 1)) : NAN;
    return a;
}

BUILTIN real fmod(real x, real y) {
    real b = magnitude(y);
    real a = shortDividend(magnitude(x), b);
    return flipSign(a < b ? a : shortModulo(a, b), toBits(x));
}
VECTORIZE_2(real, fmod, real, real)

BUILTIN real remquo(real x, real y, private int* quotientOut) {
    real b = magnitude(y);
    real a = shortDividend(magnitude(x), b);
    real rounded = a / b + ROUNDER;
    real rest = rounded == ROUNDER ? a : fma(ROUNDER - rounded, b, a);
    int quotient = toBits(rounded);
    // The division may have rounded onto a tie.
    bool overshot = 2 * magnitude(rest) > b;
    quotient += overshot ? (rest > 0 ? 1 : -1) : 0;
    rest = overshot ? rest - withSignOf(b, rest) : rest;
    quotient = rest == rest ? quotient & QUOTIENT_MASK : 0;
    *quotientOut = (toBits(x) ^ toBits(y)) & SIGN_BIT ? -quotient : quotient;
    return flipSign(rest, toBits(x));
}
VECTORIZE_WITH_OUTPUT(2, real, remquo, int)

BUILTIN real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}
VECTORIZE_2(real, remainder, real, real)

// On x86, LLVM's own minimum and maximum take many instructions or leave the sign of a zero to chance.
#define EXTREMUM(name, comparison)                                                                                     \
    BUILTIN real name(real x, real y) {                                                                                \
        if (__weft_on_gpu())                                                                                           \
            return __builtin_elementwise_##name##imumnum(x, y);                                                        \
        return x comparison y ? x : y;                                                                                 \
    }                                                                                                                  \
    BUILTIN real f##name(real x, real y) {                                                                             \
        return __weft_on_gpu() || y == y ? name(x, y) : x;                                                             \
    }                                                                                                                  \
    VECTORIZE_2(real, name, real, real)                                                                                \
    VECTORIZE_2(real, f##name, real, real)                                                                             \
    VECTORIZE_FIRST(real, name, real)                                                                                  \
    VECTORIZE_FIRST(real, f##name, real)

EXTREMUM(min, <)
EXTREMUM(max, >)

BUILTIN real clamp(real x, real least, real most) {
    return min(max(x, least), most);
}
VECTORIZE_3(real, clamp, real, real, real)
FOR_EACH_WIDTH(WIDEN_FIRST_OF_3, real, clamp)

// libclc defines these for one number and a private pointer.
VECTORIZE_WITH_OUTPUT(1, real, frexp, int)
VECTORIZE_WITH_OUTPUT(1, real, modf, real)
