// Lengths and directions. Vectors whose squares would overflow or lose bits are rescaled, behind a branch.

#include "numeric/real.h"

#define RESCALE BY_TYPE(0x1p100f, 0x1p600)

INLINE bool needsRescaling(real square) {
    return !isFiniteFrom(square, REAL_MIN / REAL_EPSILON);
}

BUILTIN real length(real v) {
    return magnitude(v);
}
BUILTIN real distance(real a, real b) {
    return magnitude(a - b);
}
BUILTIN real normalize(real v) {
    return magnitude(v) > 0 ? withSignOf(1, v) : v;
}

/// A rescaled square is never denormal, and a length may be off by more than the GPU's quick root is.
INLINE real rootOfSquare(real square) {
#if REAL_BITS == 32
    if (__weft_on_gpu())
        return __weft_approx_sqrt(square);
#endif
    return squareRoot(square);
}

#define GEOMETRIC(Vector)                                                                                              \
    BUILTIN real length(Vector v) {                                                                                    \
        real square = dot(v, v);                                                                                       \
        real unit = 1;                                                                                                 \
        if (UNLIKELY(needsRescaling(square))) {                                                                        \
            unit = square < 1 ? 1 / RESCALE : RESCALE;                                                                 \
            v *= square < 1 ? RESCALE : 1 / RESCALE;                                                                   \
            square = dot(v, v);                                                                                        \
        }                                                                                                              \
        return rootOfSquare(square) * unit;                                                                            \
    }                                                                                                                  \
    BUILTIN real distance(Vector a, Vector b) {                                                                        \
        return length(a - b);                                                                                          \
    }                                                                                                                  \
    BUILTIN Vector normalize(Vector v) {                                                                               \
        real square = dot(v, v);                                                                                       \
        real unit = 1;                                                                                                 \
        if (UNLIKELY(needsRescaling(square))) {                                                                        \
            /* Scaling down waits until the end, so that small components survive. */                                  \
            unit = square < 1 ? 1 : 1 / RESCALE;                                                                       \
            v *= square < 1 ? RESCALE : 1;                                                                             \
            square = dot(v * unit, v * unit);                                                                          \
            if (square == INFINITY) {                                                                                  \
                v = fabs(v) == INFINITY ? copysign((Vector)1, v) : 0 * v;                                              \
                square = dot(v, v);                                                                                    \
                unit = 1;                                                                                              \
            }                                                                                                          \
            square = square == 0 ? 1 : square;                                                                         \
        }                                                                                                              \
        return v * (1 / squareRoot(square)) * unit;                                                                    \
    }

GEOMETRIC(VECTOR(real, 2))
GEOMETRIC(VECTOR(real, 3))
GEOMETRIC(VECTOR(real, 4))

BUILTIN real hypot(real x, real y) {
    const real2 v = (real2)(x, y);
    const real square = dot(v, v);
    if (UNLIKELY(needsRescaling(square)))
        return magnitude(x) == INFINITY || magnitude(y) == INFINITY ? INFINITY : length(v);
    return rootOfSquare(square);
}
VECTORIZE_2(real, hypot, real, real)
