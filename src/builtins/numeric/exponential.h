// The steps that exponential functions share: the result is a polynomial near 1, times 2^n.
#pragma once

#include "numeric/real.h"

/// Like ROUNDER, and biased so that the sum's low bits are two exponent fields added together.
#define SCALE_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)
/// Every result has overflowed or vanished by 2 to this power, which is still in scale()'s range.
#define EXP2_LIMIT BY_TYPE(240, 2000)

// ln 2 in two parts. The first is short, so that its product with any exponent is exact. Both are positive, so that
// an infinite exponent stays infinite.
#define LN2_HIGH BY_TYPE(0x1.62e4p-1f, 0x1.62e42fefa2p-1)
#define LN2_LOW BY_TYPE(0x1.7f7d1cp-20f, 0x1.9ef35793c7673p-41)
// Likewise log10 2.
#define LOG10_2_HIGH BY_TYPE(0x1.344p-2f, 0x1.34413509f6p-2)
#define LOG10_2_LOW BY_TYPE(0x1.3509f8p-18f, 0x1.9fef311f12b36p-42)

/// x * 2^n, given n + SCALE_ROUNDER. Two factors reach past both ends of the normal range, and round once.
INLINE real scale(real x, real rounded) {
    Bits first = toBits(rounded) >> 1 << FRACTION_BITS;
    Bits second = (toBits(rounded) << FRACTION_BITS) - first;
    return x * fromBits(first) * fromBits(second);
}

/// The number (1 + excess) * 2^n.
typedef struct {
    real excess;
    real rounded; ///< n + SCALE_ROUNDER.
} Exponential;

INLINE real valueOf(Exponential e) {
    return scale(1 + e.excess, e.rounded);
}

/// e^x, for x within scale()'s range.
INLINE Exponential splitExp(real x) {
    real rounded = mulAdd(x, M_LOG2E, SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    real r = mulAdd(n, -LN2_LOW, mulAdd(n, -LN2_HIGH, x));
    // (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2; error in e^r - 1: 2^-26.1, 2^-55.5.
    real tail =
        BY_TYPE(POLYNOMIAL(r, 0.49999997f, 0.166665435f, 0.0416675061f, 0.00836655498f, 0.0013864286f),
                POLYNOMIAL(r, 0.5000000000000006, 0.16666666666666602, 0.041666666666573544, 0.008333333333380818,
                           0.0013888888932432567, 0.0001984126973908217, 2.4801504350057217e-05, 2.755738871638855e-06,
                           2.762637592824176e-07, 2.5059986644339948e-08));
    return (Exponential){mulAdd(r * r, tail, r), rounded};
}

/// e^x - 1, for x whose e^x is a normal number.
INLINE real boundedExpm1(real x) {
    Exponential e = splitExp(x);
    real power = fromBits((toBits(e.rounded) - EXPONENT_BIAS) << FRACTION_BITS);
    return mulAdd(power, e.excess, power - 1);
}

/// 2^r, for |r| <= 1/2; error 2^-27.9, 2^-57.3.
INLINE real exp2NearZero(real r) {
    return mulAdd(
        r,
        BY_TYPE(
            POLYNOMIAL(r, 0.693147182f, 0.240226433f, 0.0555035807f, 0.00961899571f, 0.00133916899f, 0.00015200091f),
            POLYNOMIAL(r, 0.6931471805599453, 0.24022650695910133, 0.055504108664822305, 0.009618129107593323,
                       0.0013333558146368528, 0.0001540353045813856, 1.5252733817920053e-05, 1.3215434756842671e-06,
                       1.0178081415110672e-07, 7.073876093192572e-09, 4.45078670691355e-10)),
        1);
}
