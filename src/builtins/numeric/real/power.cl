// Powers, roots and the gamma functions. Most raise 2 to a power that is known to extra precision.

#include "numeric/exponential.h"
#include "numeric/logarithm.h"

#define LOG2E_LOW BY_TYPE(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)

/// log2(x) with about ten further bits, since the result's exponent multiplies any error in it.
INLINE Extended extendedLog2(real x) {
    Logarithm l = splitLog(x);
    // log2(1 + f) = 2 atanh(s) / ln 2 = s * (slope + z * tail), where s = f / (2 + f) and z = s^2.
    const real slope = 2 * M_LOG2E;
    real f = l.excess;
    real inverse = 1 / (2 + f);
    real s = f * inverse;
    real sLow = cancellingMulAdd(-s, f, mulAdd(s, -2, f)) * inverse;
    Extended z = exactProduct(s, s);
    // For z <= 0.02944; error 2^-30.2, 2^-66.6.
    real tail =
        BY_TYPE(POLYNOMIAL(z.high, 0.961798251f, 0.576756537f, 0.43090111f),
                POLYNOMIAL(z.high, 0.9617966939259756, 0.5770780163556539, 0.4121985830827288, 0.3205989034323756,
                           0.26230762137304514, 0.22198706112688926, 0.19119350014651582, 0.1908922796240759));
    real factor = mulAdd(z.high, tail, slope);
    real factorLow =
        cancellingMulAdd(z.high, tail, slope - factor) + BY_TYPE(2 * LOG2E_LOW, mulAdd(z.low, tail, 2 * LOG2E_LOW));
    Extended product = extendedProduct((Extended){factor, factorLow}, s);
    Extended sum = exactSum(l.exponent, product.high);
    return (Extended){sum.high, sum.low + mulAdd(sLow, mulAdd(z.high, slope, slope), product.low)};
}

/// 2^x over the power of two that is nearest to it.
INLINE real mantissaOfExp2(Extended x) {
    return exp2NearZero(x.high - (x.high + ROUNDER - ROUNDER) + x.low);
}

INLINE bool hasNormalExp2(Extended x) {
    return magnitude(x.high) < EXPONENT_BIAS - 2;
}

/// 2^x, where hasNormalExp2(x).
INLINE real normalExp2(Extended x) {
    return fromBits(toBits(mantissaOfExp2(x)) + (toBits(x.high + ROUNDER) << FRACTION_BITS));
}

/// factor * 2^x, for a moderate factor and any x. The low part may be NaN if the high part is out of range.
INLINE real scaledExp2(real factor, Extended x) {
    real scaled = scale(factor * mantissaOfExp2(x), x.high + SCALE_ROUNDER);
    real outside = atLeast(x.high * INFINITY, 0);
    return magnitude(x.high) < EXP2_LIMIT ? scaled : outside;
}

INLINE real extendedExp2(Extended x) {
    real result = normalExp2(x);
    if (UNLIKELY(!hasNormalExp2(x)))
        result = scaledExp2(1, x);
    return result;
}

/// The special cases of powr are exactly those of this formula.
BUILTIN real powr(real x, real y) {
    return extendedExp2(extendedProduct(extendedLog2(x), y));
}
VECTORIZE_2(real, powr, real, real)

BUILTIN real pow(real x, real y) {
    real a = magnitude(x);
    Extended exponent = extendedProduct(extendedLog2(a), y);
    real result = normalExp2(exponent);
    if (UNLIKELY((x < 0) | !hasNormalExp2(exponent))) {
        bool integral = trunc(y) == y;
        bool odd = trunc(0.5f * y) != 0.5f * y && integral;
        result = scaledExp2(1, exponent);
        result = y == 0 || x == 1 || (a == 1 && integral) ? 1 : result;
        result = odd ? withSignOf(result, x) : result;
        result = !integral && x < 0 && a < INFINITY ? NAN : result;
    }
    // Where this exponent is a constant only after inlining, all the rest still falls away.
    return y == 2 ? x * x : result;
}
VECTORIZE_2(real, pow, real, real)

/// For a constant y whose size is 1 to 5, or half of that. The roundings add up to 14 ulp at the very most.
BUILTIN real __plain_pow(real x, real y) {
    const bool rooted = __builtin_elementwise_trunc(y) != y;
    const int n = magnitude(y) * (rooted ? 2 : 1);
    real base = !rooted ? x : squareRoot(x == -INFINITY ? INFINITY : x + 0);
    base = y < 0 ? 1 / base : base;
    const real square = base * base;
    return (n & 1 ? base : 1) * (n & 2 ? square : 1) * (n & 4 ? square * square : 1);
}
VECTORIZE_2(real, __plain_pow, real, real)

BUILTIN real __plain_powr(real x, real y) {
    return x < 0 ? NAN : __plain_pow(x + 0, y);
}
VECTORIZE_2(real, __plain_powr, real, real)

BUILTIN real __plain_pown(real x, int n) {
    return __plain_pow(x, (real)n);
}
VECTORIZE_2(real, __plain_pown, real, int)

/// |x|^y, with the sign of x if `odd`.
INLINE real extendedPower(real x, Extended y, bool odd) {
    Extended logarithm = extendedLog2(magnitude(x));
    Extended exponent = extendedProduct(logarithm, y.high);
    exponent.low = mulAdd(logarithm.high, y.low, exponent.low);
    real result = extendedExp2(exponent);
    return odd ? withSignOf(result, x) : result;
}

BUILTIN real pown(real x, int n) {
    // A float cannot hold every int.
    real result = extendedPower(x, exactSum(n & ~0xff, n & 0xff), n & 1);
    return n == 2 ? x * x : n == 0 ? 1 : result;
}
VECTORIZE_2(real, pown, real, int)

BUILTIN real rootn(real x, int n) {
    real inverse = 1 / (real)n;
    real result = extendedPower(x, (Extended){inverse, cancellingMulAdd(-inverse, n, 1) * inverse}, n & 1);
    return n == 0 || (x < 0 && !(n & 1)) ? NAN : result;
}
VECTORIZE_2(real, rootn, real, int)

BUILTIN real cbrt(real x) {
    // |x| = reduced * 8^n, where `reduced` keeps 2^rest of the exponent, and `rest` is -1, 0 or 1.
    Logarithm l = splitLog(magnitude(x));
    real rounded = mulAdd(l.exponent, 1.0 / 3, ROUNDER + EXPONENT_BIAS);
    real rest = mulAdd(rounded - (ROUNDER + EXPONENT_BIAS), -3, l.exponent);
    real reduced = (1 + l.excess) * POLYNOMIAL(rest, 1, 0.75f, 0.25f);
    // The cube roots of 2^rest and of 1 + excess; error 2^-10.6, 2^-19.6, which one step of Halley's method cubes.
    real root = POLYNOMIAL(rest, 1, 0.233110262f, 0.0268107879f) *
                BY_TYPE(POLYNOMIAL(l.excess, 0.999890506f, 0.33871454f, -0.10747695f),
                        POLYNOMIAL(l.excess, 0.999999012217775, 0.3333202985059482, -0.11096399977240566,
                                   0.062288027207478225, -0.04478352404677445, 0.026954520745615107));
    real residual = mulAdd(root * root, -root, reduced);
    root = mulAdd(root, residual / mulAdd(reduced, 3, -2 * residual), root);
    return root == root ? withSignOf(root * fromBits(toBits(rounded) << FRACTION_BITS), x) : x + x;
}
VECTORIZE_1(real, cbrt, real)

BUILTIN real rsqrt(real x) {
#if REAL_BITS == 32
    // The GPU's instruction is within the 2 ulp allowed, but flushes denormals.
    if (__weft_on_gpu()) {
        const bool tiny = magnitude(x) < FLT_MIN;
        const float root = __weft_approx_rsqrt(tiny ? x * 0x1p24f : x);
        return tiny ? root * 0x1p12f : root;
    }
#endif
    return 1 / squareRoot(x);
}
VECTORIZE_1(real, rsqrt, real)

BUILTIN real tgamma(real x) {
    if (magnitude(x) < 0.5f) {
        // Gamma(1 + x); error 2^-25.0, 2^-53.3.
        return BY_TYPE(POLYNOMIAL(x, 1, 0.339137793f, 0.148674533f, 0.0121314861f),
                       POLYNOMIAL(x, 1, 0.5570274522924525, 0.2403515650852912, 0.060512902453562084,
                                  0.013318885103797227, 0.0016946596946594613, 0.00020849521452148345)) /
               BY_TYPE(POLYNOMIAL(x, 1, 0.916353285f, -0.311449736f, -0.166479334f, 0.0618296079f),
                       POLYNOMIAL(x, 1, 1.1342431171939837, -0.09400153519158039, -0.20809713532290072,
                                  0.03374854993432632, 0.010166887827287165, -0.0031900389300322705,
                                  0.00024411258919155055)) /
               x;
    }

    // Stirling: Gamma(a) = factor * 2^exponent, where 2^exponent = a^(a - 1/2) / e^a.
    real a = atMost(magnitude(x), BY_TYPE(50, 200));
    real u = 1 / a;
    // For u <= 2; error 2^-24.6, 2^-53.6.
    real factor = BY_TYPE(POLYNOMIAL(u, 2.50662827f, 2.02339935f, 1.02870107f, 0.101035267f),
                          POLYNOMIAL(u, 2.5066282746310007, 15.805522956096217, 49.942450756367805, 91.70819900464188,
                                     103.48732786665458, 70.02761292469893, 26.556841040722773, 4.865741829123263,
                                     0.34876056022698776, 0.006261512953952623)) /
                  BY_TYPE(POLYNOMIAL(u, 1, 0.723887742f, 0.346579015f, 0.0116439685f),
                          POLYNOMIAL(u, 1, 6.222158037708904, 19.402169801549086, 34.95050717073865, 38.32247277576272,
                                     24.67474759358105, 8.498571693036341, 1.2429784248736968, 0.05600270777459533,
                                     0.00032463346042641873));
    Extended gain = extendedProduct(extendedLog2(a), a - 0.5f);
    Extended loss = extendedProduct((Extended){-M_LOG2E, -LOG2E_LOW}, a);
    Extended exponent = gain.high > -loss.high ? exactSum(gain.high, loss.high) : exactSum(loss.high, gain.high);
    exponent.low += gain.low + loss.low;

    if (x < 0) {
        real sine = sinpi(x);
        factor = sine == 0 ? NAN : (real)M_PI / (sine * a * factor);
        exponent = (Extended){-exponent.high, -exponent.low};
    }
    real result = scaledExp2(factor, exponent);
    // Small factorials come out exact.
    return x == trunc(x) ? rint(result) : result;
}
VECTORIZE_1(real, tgamma, real)

/// ln Gamma(1 + t) for t from -1/2 to 3, with its two zeros factored out; error 2^-24.8, 2^-54.3.
INLINE real logGammaNearZeros(real t) {
    real v = t + 0.5f;
    real ratio = BY_TYPE(POLYNOMIAL(v, 0.763153255f, 1.85382068f, 1.16483772f, 0.167908147f, 0.00142623973f),
                         POLYNOMIAL(v, 0.7631532572329335, 4.750531243591099, 11.664823275628596, 14.444924551149652,
                                    9.599209481584293, 3.383168715548014, 0.5902211815063823, 0.04393315655561838,
                                    0.0009966833982596164, 1.4343428897026757e-06)) /
                 BY_TYPE(POLYNOMIAL(v, 1, 3.19301033f, 3.02482033f, 0.899933815f, 0.0604785793f),
                         POLYNOMIAL(v, 1, 6.988726325216477, 19.68279412365252, 28.76268074666858, 23.46074677967299,
                                    10.745307397160238, 2.65883627679159, 0.3256319832911075, 0.0166284075635896,
                                    0.0002377050797974878));
    return t * (t - 1) * ratio;
}

BUILTIN real lgamma(real x) {
    real a = magnitude(x);
    real result;
    if (a < 4) {
        result = logGammaNearZeros(a < 0.5f ? x : a - 1);
    } else {
        real u = 1 / a;
        real z = u * u;
        // The tail of Stirling's series; error 2^-25.2, 2^-55.7.
        real tail = BY_TYPE(POLYNOMIAL(z, 0.0833324268f, -0.00271867192f),
                            POLYNOMIAL(z, 0.0833333333333312, -0.002777777776080335, 0.0007936503971437036,
                                       -0.0005951961409677535, 0.0008393568926561252, -0.001837499280258146,
                                       0.004780066472274638, -0.008772468119128215));
        const real constantTerm = 0.41893853320467274; // (ln(2 pi) - 1) / 2
        result = mulAdd(a - 0.5f, log(a) - 1, mulAdd(u, tail, constantTerm));
    }
    if (x < 0.5f) {
        // Gamma(x) is Gamma(1 + x) / x, and is also -pi / (x sinpi(x) Gamma(-x)).
        real divisor = a < 0.5f ? a : a * (real)M_1_PI * magnitude(sinpi(x));
        result = divisor == 0 || a == INFINITY ? INFINITY : (a < 0.5f ? result : -result) - log(divisor);
    }
    return result + 0;
}
VECTORIZE_1(real, lgamma, real)

BUILTIN real lgamma_r(real x, private int* sign) {
    real whole = floor(x);
    *sign = x > 0 ? 1 : !(x > whole) ? 0 : floor(0.5f * whole) == 0.5f * whole ? 1 : -1;
    return lgamma(x);
}
VECTORIZE_WITH_OUTPUT(1, real, lgamma_r, int)
