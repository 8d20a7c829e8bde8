// Each function here comes in radians and in half turns. `halfTurn` is pi or 1 accordingly.

#include "numeric/real.h"

INLINE real inUnits(real radians, real halfTurn) {
    return halfTurn == 1 ? radians * (real)M_1_PI : radians;
}

/// asin|x| for |x| <= 1/2, and otherwise acos|x| / 2.
INLINE real reducedArcsine(real x, real halfTurn) {
    real a = magnitude(x);
    real z = a <= 0.5f ? a * a : mulAdd(a, -0.5f, 0.5f);
    real s = a <= 0.5f ? a : squareRoot(z);
    // (asin(s) - s) / s^3 for s <= 1/2; error 2^-27.6, 2^-55.9.
    real tail =
        BY_TYPE(POLYNOMIAL(z, 0.166667536f, 0.0749525204f, 0.0454760641f, 0.0241518449f, 0.0422124565f),
                POLYNOMIAL(z, 0.16666666666665383, 0.07500000000342956, 0.04464285682352611, 0.03038195933026375,
                           0.02237175353331384, 0.017359771111930832, 0.01388459717792743, 0.012173294725507768,
                           0.006510760600913389, 0.019574222854328496, -0.016294658568081922, 0.03195942094183467));
    return inUnits(mulAdd(s * z, tail, s), halfTurn);
}

INLINE real arcsine(real x, real halfTurn) {
    real angle = reducedArcsine(x, halfTurn);
    return flipSign(magnitude(x) <= 0.5f ? angle : mulAdd(angle, -2, halfTurn / 2), toBits(x));
}

INLINE real arccosine(real x, real halfTurn) {
    real angle = flipSign(reducedArcsine(x, halfTurn), toBits(x));
    return magnitude(x) <= 0.5f ? halfTurn / 2 - angle : mulAdd(angle, 2, x < 0 ? halfTurn : 0);
}

/// atan(t) for t from 0 to 1, or atan(1 / t) if `steep`.
INLINE real firstQuadrant(real t, bool steep, real halfTurn) {
    real z = t * t;
    // (atan(t) - t) / t^3; error 2^-25.8, 2^-55.0.
    real tail =
        BY_TYPE(POLYNOMIAL(z, -0.333331525f, 0.199937686f, -0.142110229f, 0.106658787f, -0.0755194351f, 0.0432085954f,
                           -0.0163658615f, 0.00292015867f),
                POLYNOMIAL(z, -0.3333333333333186, 0.19999999999755158, -0.14285714271339078, 0.11111110678811911,
                           -0.09090901235838349, 0.07692212930931502, -0.06665860342488747, 0.05877307565521534,
                           -0.05239231889440058, 0.04673945558208064, -0.040926275855871865, 0.034067603702065734,
                           -0.025826494303675014, 0.016977705672108524, -0.009184293319913509, 0.00385582149879085,
                           -0.0011640117387397419, 0.00022300813170047576, -2.0256996917940107e-05));
    real angle = inUnits(mulAdd(t * z, tail, t), halfTurn);
    return steep ? halfTurn / 2 - angle : angle;
}

INLINE real arctangent(real x, real halfTurn) {
    real a = magnitude(x);
    return flipSign(firstQuadrant(atMost(a, 1 / a), a > 1, halfTurn), toBits(x));
}

INLINE real arctangent2(real y, real x, real halfTurn) {
    real rise = magnitude(y);
    real run = magnitude(x);
    real angle = firstQuadrant(atMost(rise, run) / atLeast(run, rise), rise > run, halfTurn);
    // Two zeros or two infinities have no ratio, and the diagonals should be exact.
    real diagonal = run == 0 ? 0 : halfTurn / 4;
    angle = rise == run ? diagonal : angle;
    return flipSign(toBits(x) & SIGN_BIT ? halfTurn - angle : angle, toBits(y));
}

#define IN_BOTH_UNITS(name, function)                                                                                  \
    BUILTIN real name(real x) {                                                                                        \
        return function(x, M_PI);                                                                                      \
    }                                                                                                                  \
    BUILTIN real name##pi(real x) {                                                                                    \
        return function(x, 1);                                                                                         \
    }                                                                                                                  \
    VECTORIZE_1(real, name, real)                                                                                      \
    VECTORIZE_1(real, name##pi, real)

IN_BOTH_UNITS(asin, arcsine)
IN_BOTH_UNITS(acos, arccosine)
IN_BOTH_UNITS(atan, arctangent)

BUILTIN real atan2(real y, real x) {
    return arctangent2(y, x, M_PI);
}
VECTORIZE_2(real, atan2, real, real)

BUILTIN real atan2pi(real y, real x) {
    return arctangent2(y, x, 1);
}
VECTORIZE_2(real, atan2pi, real, real)
