#include "numeric/exponential.h"

BUILTIN real erf(real x) {
    const real saturated = BY_TYPE(3.92f, 5.93);
    real a = magnitude(x);
    real z = a * a;
    // erf(a) / a, until erf(a) rounds to 1; error 2^-24.2, 2^-54.8.
    real ratio =
        BY_TYPE(POLYNOMIAL(z, 1.12837911f, 0.191301242f, 0.052865386f, 0.00380390696f, 0.00028573256f, 2.04283492e-06f),
                POLYNOMIAL(z, 1.1283791670955126, 0.22013037803493757, 0.06611379922793349, 0.006887202884210165,
                           0.0008554340539240399, 5.691585268558435e-05, 3.898779491900516e-06, 1.6937431447446905e-07,
                           6.756281005271144e-09, 1.718588126526263e-10, 3.3355671648753276e-12, 2.227481615889869e-14,
                           1.5723296430504414e-17)) /
        BY_TYPE(POLYNOMIAL(z, 1, 0.502868712f, 0.114477724f, 0.0150453346f, 0.00117183221f, 3.80615202e-05f),
                POLYNOMIAL(z, 1, 0.5284188014579874, 0.1347314295057976, 0.021981744802540372, 0.0025639844140094856,
                           0.00022601094763120797, 1.549167058510124e-05, 8.345874985146307e-07, 3.513493829952448e-08,
                           1.1238857008614007e-09, 2.5479542311569684e-11, 3.3192508748421306e-13,
                           8.855217941084222e-16));
    return flipSign(a >= saturated ? 1 : atMost(a * ratio, 1), toBits(x));
}
VECTORIZE_1(real, erf, real)

BUILTIN real erfc(real x) {
    real a = atMost(magnitude(x), BY_TYPE(10.1f, 27.3));
    // erfc(a) * e^(a^2), until erfc(a) vanishes; error 2^-25.8, 2^-53.8.
    real ratio = BY_TYPE(POLYNOMIAL(a, 1, 1.23647344f, 0.729403913f, 0.228099123f, 0.0325315595f),
                         POLYNOMIAL(a, 1, 2.190278283892297, 2.373298268939858, 1.6337721839709984, 0.7797123986334572,
                                    0.2664363574862638, 0.06517986768636505, 0.011045302812771324,
                                    0.0011854100793223857, 6.227782433061515e-05)) /
                 BY_TYPE(POLYNOMIAL(a, 1, 2.36485291f, 2.39784789f, 1.32122934f, 0.404321849f, 0.0576599836f),
                         POLYNOMIAL(a, 1, 3.3186574509878004, 5.1180021993612925, 4.842414569945565, 3.1222592054787124,
                                    1.438717787068371, 0.48197960381583865, 0.11657884968146047, 0.019632481793004388,
                                    0.002101084659946767, 0.00011038456956116236));
    Extended square = exactProduct(a, a);
    Exponential e = splitExp(-square.high);
    ratio = mulAdd(ratio, -square.low, ratio);
    real result = scale(mulAdd(ratio, e.excess, ratio), e.rounded);
    return x < 0 ? 2 - result : result;
}
VECTORIZE_1(real, erfc, real)
