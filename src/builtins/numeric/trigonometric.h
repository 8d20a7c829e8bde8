// Sine, cosine and tangent, for angles that a few multiplications can reduce.
#pragma once

#include "numeric/real.h"

/// reduceNear() is accurate below this.
#define NEAR_LIMIT BY_TYPE(0x1p20f, 0x1p40)

#define HALF_PI_HIGH ((real)M_PI_2)
#define HALF_PI_MIDDLE BY_TYPE(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)
#define HALF_PI_LOW BY_TYPE(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110)

/// The angle rest + quadrant * pi/2. Only the quadrant's two low bits count. |rest| is about pi/4 at most: the fits
/// below allow 0.88 for float and 0.787 for double.
typedef struct {
    real rest;
    Bits quadrant;
} Angle;

INLINE Angle reduceNear(real x) {
    real rounded = mulAdd(x, M_2_PI, ROUNDER);
    real n = rounded - ROUNDER;
    real rest = cancellingMulAdd(n, -HALF_PI_MIDDLE, cancellingMulAdd(n, -HALF_PI_HIGH, x));
    return (Angle){mulAdd(n, -HALF_PI_LOW, rest), toBits(rounded)};
}

INLINE bool isOddQuadrant(Angle angle) {
    return (angle.quadrant << (REAL_BITS - 1) & SIGN_BIT) != 0;
}

/// Evaluating both polynomials keeps results within [-1, 1], and lets a sine and a cosine share all the work.
INLINE real sine(Angle angle) {
    real r = angle.rest;
    real z = r * r;
    // (sin(r) - r) / r^3; error 2^-26.6, 2^-57.9.
    real odd = mulAdd(r * z,
                      BY_TYPE(POLYNOMIAL(z, -0.166666433f, 0.00833150558f, -0.000194341032f),
                              POLYNOMIAL(z, -0.1666666666666663, 0.008333333333321853, -0.0001984126982937419,
                                         2.755731354539722e-06, -2.5050735640535115e-08, 1.5895513944006513e-10)),
                      r);
    // (cos(r) - 1) / r^2; error 2^-31.2, 2^-53.8.
    real even = mulAdd(z,
                       BY_TYPE(POLYNOMIAL(z, -0.5f, 0.0416666232f, -0.0013886349f, 2.43345621e-05f),
                               POLYNOMIAL(z, -0.499999999999994, 0.04166666666648434, -0.0013888888870300206,
                                          2.480157854517692e-05, -2.755522567487682e-07, 2.062964393878168e-09)),
                       1);
    return flipSign(isOddQuadrant(angle) ? even : odd, angle.quadrant << (REAL_BITS - 2));
}

INLINE real cosine(Angle angle) {
    return sine((Angle){angle.rest, angle.quadrant + 1});
}

INLINE real tangent(Angle angle) {
    real r = angle.rest;
    real z = r * r;
    // A ratio, so that the odd quadrants need no second division; error 2^-24.4, 2^-62.6.
    real numerator = mulAdd(r * z,
                            BY_TYPE(POLYNOMIAL(z, -0.095920518f),
                                    POLYNOMIAL(z, -0.1333832200896861, 0.003424853997396021, -1.7861152340656858e-05)),
                            r);
    real denominator = BY_TYPE(
        POLYNOMIAL(z, 1, -0.42925486f, 0.00975865498f),
        POLYNOMIAL(z, 1, -0.46671655342301943, 0.025663705138402697, -0.0003118097103279212, 4.981684960628729e-07));
    bool odd = isOddQuadrant(angle);
    return (odd ? -denominator : numerator) / (odd ? numerator : denominator);
}
