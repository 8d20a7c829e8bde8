// The native_, half_, fast_ and relaxed functions, which trade accuracy or range for speed.

#define REAL_BITS 32

#include "numeric/trigonometric.h"

#define UNARY(name, result)                                                                                            \
    BUILTIN float name(float x) {                                                                                      \
        return result;                                                                                                 \
    }                                                                                                                  \
    VECTORIZE_1(float, name, float)
#define BINARY(name, result)                                                                                           \
    BUILTIN float name(float x, float y) {                                                                             \
        return result;                                                                                                 \
    }                                                                                                                  \
    VECTORIZE_2(float, name, float, float)

/// Results below 2^-126.5 become zero, and those above 2^127.5 infinite.
INLINE float shortExp2(float x) {
    const float rounder = ROUNDER + EXPONENT_BIAS;
    x = atMost(atLeast(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1);
    float rounded = x + rounder;
    float r = x - (rounded - rounder);
    // (2^r - 1) / r for |r| <= 1/2; error 2^-23.3.
    float slope = POLYNOMIAL(r, 0.693147004f, 0.240222424f, 0.0555070117f, 0.00967150368f, 0.00132739439f);
    return mulAdd(r, slope, 1) * fromBits(toBits(rounded) << FRACTION_BITS);
}

/// sin(x + offset * pi), where `rounded` is x / pi + offset + ROUNDER.
INLINE float shortSine(float x, float rounded, float offset) {
    float n = rounded - ROUNDER - offset;
    float r = mulAdd(n, -2 * HALF_PI_MIDDLE, cancellingMulAdd(n, -2 * HALF_PI_HIGH, x));
    float z = r * r;
    // (sin(r) - r) / r^3 for |r| <= 1.58; error 2^-27.1.
    float tail = POLYNOMIAL(z, -0.166666597f, 0.00833306648f, -0.000198094407f, 2.60514025e-06f);
    // The result must be a sine even where rounding overshoots or, far out, the reduction fails.
    return flipSign(within(mulAdd(r * z, tail, r), 1), toBits(rounded) << 31);
}

UNARY(native_exp2, __weft_on_gpu() ? __weft_approx_exp2(x) : shortExp2(x))
UNARY(native_exp, native_exp2(x* M_LOG2E_F))
UNARY(native_exp10, native_exp2(x*(float)(M_LN10 / M_LN2)))
UNARY(native_log2, __weft_on_gpu() ? __weft_approx_log2(x) : log2(x))
UNARY(native_log, __weft_on_gpu() ? __weft_approx_log2(x) * M_LN2_F : log(x))
UNARY(native_log10, native_log2(x) * (float)(M_LN2 / M_LN10))
BINARY(native_powr, native_exp2(y* native_log2(x)))
UNARY(native_sin, __weft_on_gpu() ? __weft_approx_sin(x) : shortSine(x, mulAdd(x, M_1_PI, ROUNDER), 0))
UNARY(native_cos, __weft_on_gpu() ? __weft_approx_cos(x) : shortSine(x, mulAdd(x, M_1_PI, 0.5f) + ROUNDER, 0.5f))
UNARY(native_tan, __weft_on_gpu() ? native_divide(native_sin(x), native_cos(x)) : tangent(reduceNear(x)))
UNARY(native_sqrt, __weft_on_gpu() ? __weft_approx_sqrt(x) : squareRoot(x))
UNARY(native_rsqrt, __weft_on_gpu() ? __weft_approx_rsqrt(x) : 1 / squareRoot(x))
UNARY(native_recip, __weft_on_gpu() ? __weft_approx_reciprocal(x) : 1 / x)
BINARY(native_divide, __weft_on_gpu() ? x* __weft_approx_reciprocal(y) : x / y)

// These keep a bound on the relative error and all the special cases, so few shortcuts are open to them.
UNARY(half_exp2, __weft_on_gpu() ? native_exp2(x) : exp2(x))
UNARY(half_exp, __weft_on_gpu() ? native_exp(x) : exp(x))
UNARY(half_exp10, __weft_on_gpu() ? native_exp10(x) : exp10(x))
UNARY(half_log2, log2(x))
UNARY(half_log, log(x))
UNARY(half_log10, log10(x))
BINARY(half_powr, exp2(y* log2(x)))
UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))
UNARY(half_sqrt, native_sqrt(x))
UNARY(half_rsqrt, native_rsqrt(x))
UNARY(half_recip, native_recip(x))
BINARY(half_divide, x / y)

/// The specification leaves a negative x undefined unless y is an integer.
INLINE float relaxedPow(float x, float y) {
    float result = half_exp2(y * native_log2(magnitude(x)));
    result = __builtin_elementwise_trunc(0.5f * y) != 0.5f * y ? withSignOf(result, x) : result;
    return y == 2 ? x * x : y == 0 ? 1 : result;
}

// Under -cl-fast-relaxed-math, linkBuiltins calls these in place of the functions without the prefix.
UNARY(__relaxed_exp, half_exp(x))
UNARY(__relaxed_exp2, half_exp2(x))
UNARY(__relaxed_exp10, half_exp10(x))
UNARY(__relaxed_log, native_log(x))
UNARY(__relaxed_log2, native_log2(x))
UNARY(__relaxed_sin, native_sin(x))
UNARY(__relaxed_cos, native_cos(x))
UNARY(__relaxed_tan, native_tan(x))
UNARY(__relaxed_sqrt, native_sqrt(x))
UNARY(__relaxed_rsqrt, native_rsqrt(x))
BINARY(__relaxed_pow, relaxedPow(x, y))
BINARY(__relaxed_powr, half_exp2(y* native_log2(x)))

#define FAST_GEOMETRIC(Vector)                                                                                         \
    BUILTIN float fast_length(Vector v) {                                                                              \
        return half_sqrt(dot(v, v));                                                                                   \
    }                                                                                                                  \
    BUILTIN float fast_distance(Vector a, Vector b) {                                                                  \
        return fast_length(a - b);                                                                                     \
    }                                                                                                                  \
    BUILTIN Vector fast_normalize(Vector v) {                                                                          \
        float square = dot(v, v);                                                                                      \
        return v * half_rsqrt(square < FLT_MIN ? 1 : square);                                                          \
    }

FAST_GEOMETRIC(float)
FAST_GEOMETRIC(float2)
FAST_GEOMETRIC(float3)
FAST_GEOMETRIC(float4)
