// Functions of half, which libclc lacks. Nearly all compute in float, where rounding twice does no harm.

#include "numeric/overloads.h"

#define UNARY(name)                                                                                                    \
    BUILTIN half name(half x) {                                                                                        \
        return name((float)x);                                                                                         \
    }                                                                                                                  \
    VECTORIZE_1(half, name, half)
#define BINARY(name)                                                                                                   \
    BUILTIN half name(half x, half y) {                                                                                \
        return name((float)x, (float)y);                                                                               \
    }                                                                                                                  \
    VECTORIZE_2(half, name, half, half)
#define TERNARY(name)                                                                                                  \
    BUILTIN half name(half x, half y, half z) {                                                                        \
        return name((float)x, (float)y, (float)z);                                                                     \
    }                                                                                                                  \
    VECTORIZE_3(half, name, half, half, half)
#define WITH_INT(name)                                                                                                 \
    BUILTIN half name(half x, int n) {                                                                                 \
        return name((float)x, n);                                                                                      \
    }                                                                                                                  \
    VECTORIZE_2(half, name, half, int)
#define WITH_OUTPUT(name, Out, WideOut)                                                                                \
    BUILTIN float name(float x, private WideOut* out);                                                                 \
    BUILTIN half name(half x, private Out* out) {                                                                      \
        WideOut wide;                                                                                                  \
        half result = name((float)x, &wide);                                                                           \
        *out = wide;                                                                                                   \
        return result;                                                                                                 \
    }                                                                                                                  \
    VECTORIZE_WITH_OUTPUT(1, half, name, Out)

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(degrees) UNARY(erf) UNARY(erfc) UNARY(exp)
UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(floor) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2)
UNARY(logb) UNARY(radians) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sign) UNARY(sin) UNARY(sinh) UNARY(sinpi)
UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma) UNARY(trunc)
BINARY(atan2) BINARY(atan2pi) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(max)
BINARY(maxmag) BINARY(min) BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder) BINARY(step)
TERNARY(clamp) TERNARY(mix) TERNARY(smoothstep)
WITH_INT(ldexp) WITH_INT(pown) WITH_INT(rootn)
WITH_OUTPUT(frexp, int, int) WITH_OUTPUT(lgamma_r, int, int) WITH_OUTPUT(modf, half, float)
WITH_OUTPUT(sincos, half, float)
// clang-format on

#define WITH_SCALARS(n, Vector)                                                                                        \
    WIDEN_FIRST(n, half, fmax, half)                                                                                   \
    WIDEN_FIRST(n, half, fmin, half)                                                                                   \
    WIDEN_FIRST(n, half, max, half)                                                                                    \
    WIDEN_FIRST(n, half, min, half)                                                                                    \
    WIDEN_FIRST(n, half, ldexp, int)                                                                                   \
    WIDEN_FIRST_OF_3(n, half, clamp)                                                                                   \
    BUILTIN Vector##n mix(Vector##n x, Vector##n y, half a) {                                                          \
        return mix(x, y, (Vector##n)a);                                                                                \
    }                                                                                                                  \
    BUILTIN Vector##n step(half edge, Vector##n x) {                                                                   \
        return step((Vector##n)edge, x);                                                                               \
    }                                                                                                                  \
    BUILTIN Vector##n smoothstep(half from, half to, Vector##n x) {                                                    \
        return smoothstep((Vector##n)from, (Vector##n)to, x);                                                          \
    }
                                    FOR_EACH_WIDTH(WITH_SCALARS, half)

                                        BUILTIN int ilogb(half x) {
    return ilogb((float)x);
}
VECTORIZE_1(int, ilogb, half)

BUILTIN float fract(float x, private float* whole);
BUILTIN half fract(half x, private half* whole) {
    float wide;
    float fraction = fract((float)x, &wide);
    *whole = wide;
    const float most = 0x1.ffcp-1f;
    return fraction > most ? most : fraction;
}
VECTORIZE_WITH_OUTPUT(1, half, fract, half)

BUILTIN float remquo(float x, float y, private int* quotient);
BUILTIN half remquo(half x, half y, private int* quotient) {
    return remquo((float)x, (float)y, quotient);
}
VECTORIZE_WITH_OUTPUT(2, half, remquo, int)

BUILTIN half fma(half a, half b, half c) {
    if (__weft_on_gpu())
        return __builtin_elementwise_fma(a, b, c);
    // The product is exact in float. Making an inexact sum odd lets it round to half as the exact sum would.
    float product = (float)a * (float)b;
    float sum = product + c;
    float taken = sum - product;
    float error = (product - (sum - taken)) + (c - taken);
    uint odd = (as_uint(sum) - ((as_uint(sum) ^ as_uint(error)) >> 31)) | 1;
    return error < 0 || error > 0 ? as_float(odd) : sum;
}
VECTORIZE_3(half, fma, half, half, half)

BUILTIN half mad(half a, half b, half c) {
    return __weft_on_gpu() ? __builtin_elementwise_fma(a, b, c) : (half)mad((float)a, (float)b, (float)c);
}
VECTORIZE_3(half, mad, half, half, half)

BUILTIN half nextafter(half x, half y) {
    ushort away = x == 0 ? (as_ushort(y) & 0x8000) | 1 : as_ushort(x) + 1;
    ushort next = x == 0 || (x < y) == (x > 0) ? away : as_ushort(x) - 1;
    return x != x || y != y ? x + y : x == y ? y : as_half(next);
}
VECTORIZE_2(half, nextafter, half, half)

BUILTIN half nan(ushort code) {
    return as_half((ushort)(code | 0x7e00));
}
VECTORIZE_1(half, nan, ushort)

// These work on the bits, or are operators, and so are the same at every width. `Truth` is int for a scalar.
#define AT_ANY_WIDTH(n, Truth)                                                                                         \
    BUILTIN half##n fabs(half##n x) {                                                                                  \
        return __builtin_elementwise_abs(x);                                                                           \
    }                                                                                                                  \
    BUILTIN half##n copysign(half##n x, half##n y) {                                                                   \
        return __builtin_elementwise_copysign(x, y);                                                                   \
    }                                                                                                                  \
    BUILTIN half##n bitselect(half##n a, half##n b, half##n c) {                                                       \
        return as_half##n(bitselect(as_short##n(a), as_short##n(b), as_short##n(c)));                                  \
    }                                                                                                                  \
    BUILTIN half##n select(half##n a, half##n b, short##n c) {                                                         \
        return c ? b : a;                                                                                              \
    }                                                                                                                  \
    BUILTIN half##n select(half##n a, half##n b, ushort##n c) {                                                        \
        return as_short##n(c) ? b : a;                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n isequal(half##n x, half##n y) {                                                                   \
        return x == y;                                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n isnotequal(half##n x, half##n y) {                                                                \
        return x != y;                                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n isgreater(half##n x, half##n y) {                                                                 \
        return x > y;                                                                                                  \
    }                                                                                                                  \
    BUILTIN Truth##n isgreaterequal(half##n x, half##n y) {                                                            \
        return x >= y;                                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n isless(half##n x, half##n y) {                                                                    \
        return x < y;                                                                                                  \
    }                                                                                                                  \
    BUILTIN Truth##n islessequal(half##n x, half##n y) {                                                               \
        return x <= y;                                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n islessgreater(half##n x, half##n y) {                                                             \
        return (x < y) | (x > y);                                                                                      \
    }                                                                                                                  \
    BUILTIN Truth##n isordered(half##n x, half##n y) {                                                                 \
        return (x == x) & (y == y);                                                                                    \
    }                                                                                                                  \
    BUILTIN Truth##n isunordered(half##n x, half##n y) {                                                               \
        return (x != x) | (y != y);                                                                                    \
    }                                                                                                                  \
    BUILTIN Truth##n isnan(half##n x) {                                                                                \
        return x != x;                                                                                                 \
    }                                                                                                                  \
    BUILTIN Truth##n isinf(half##n x) {                                                                                \
        return fabs(x) > (half)HALF_MAX;                                                                               \
    }                                                                                                                  \
    BUILTIN Truth##n isfinite(half##n x) {                                                                             \
        return fabs(x) <= (half)HALF_MAX;                                                                              \
    }                                                                                                                  \
    BUILTIN Truth##n isnormal(half##n x) {                                                                             \
        return (fabs(x) >= (half)HALF_MIN) & isfinite(x);                                                              \
    }                                                                                                                  \
    BUILTIN Truth##n signbit(half##n x) {                                                                              \
        return as_short##n(x) < (short)0;                                                                              \
    }
AT_ANY_WIDTH(, int)
FOR_EACH_WIDTH(AT_ANY_WIDTH, short)

#define GEOMETRIC(n)                                                                                                   \
    BUILTIN half dot(half##n a, half##n b) {                                                                           \
        return dot(convert_float##n(a), convert_float##n(b));                                                          \
    }                                                                                                                  \
    BUILTIN half length(half##n v) {                                                                                   \
        return fast_length(convert_float##n(v));                                                                       \
    }                                                                                                                  \
    BUILTIN half distance(half##n a, half##n b) {                                                                      \
        return fast_distance(convert_float##n(a), convert_float##n(b));                                                \
    }                                                                                                                  \
    BUILTIN half##n normalize(half##n v) {                                                                             \
        return convert_half##n(normalize(convert_float##n(v)));                                                        \
    }
GEOMETRIC()
GEOMETRIC(2)
GEOMETRIC(3)
GEOMETRIC(4)

BUILTIN half3 cross(half3 a, half3 b) {
    return convert_half3(cross(convert_float3(a), convert_float3(b)));
}
BUILTIN half4 cross(half4 a, half4 b) {
    return convert_half4(cross(convert_float4(a), convert_float4(b)));
}
