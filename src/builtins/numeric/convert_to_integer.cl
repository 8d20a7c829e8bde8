// Conversions from floating-point types to integers. Those between integer types are libclc's.

#include "numeric/conversion.h"

/// Clamps before converting, where `Real` can hold the largest integer, and otherwise afterwards.
#define SATURATE(To, least, most, Real)                                                                                \
    INLINE BUILTIN To saturate_##To(Real x) {                                                                          \
        Real bounded = x > (Real)least ? x : (Real)least;                                                              \
        bounded = least == 0 || x == x ? bounded : 0;                                                                  \
        if (sizeof(To) < sizeof(Real))                                                                                 \
            return bounded < (Real)most ? bounded : (Real)most;                                                        \
        return bounded >= (Real)most ? most : (To)bounded;                                                             \
    }

#define ROUNDED(To, mode, From, Real, rounding)                                                                        \
    CONVERSION(To, mode, From, __builtin_elementwise_##rounding((Real)x))                                              \
    CONVERSION(To, _sat##mode, From, saturate_##To(__builtin_elementwise_##rounding((Real)x)))
#define TRUNCATED(To, mode, From, Real)                                                                                \
    CAST(To, mode, From)                                                                                               \
    CONVERSION(To, _sat##mode, From, saturate_##To((Real)x))

/// `Real` is the type in which to compute.
#define IN_EVERY_MODE(To, From, Real)                                                                                  \
    TRUNCATED(To, , From, Real)                                                                                        \
    TRUNCATED(To, _rtz, From, Real)                                                                                    \
    ROUNDED(To, _rte, From, Real, rint)                                                                                \
    ROUNDED(To, _rtp, From, Real, ceil)                                                                                \
    ROUNDED(To, _rtn, From, Real, floor)

#define CONVERSIONS_TO(To, least, most)                                                                                \
    SATURATE(To, least, most, float)                                                                                   \
    SATURATE(To, least, most, double)                                                                                  \
    IN_EVERY_MODE(To, half, float)                                                                                     \
    IN_EVERY_MODE(To, float, float)                                                                                    \
    IN_EVERY_MODE(To, double, double)

CONVERSIONS_TO(char, CHAR_MIN, CHAR_MAX)
CONVERSIONS_TO(uchar, 0, UCHAR_MAX)
CONVERSIONS_TO(short, SHRT_MIN, SHRT_MAX)
CONVERSIONS_TO(ushort, 0, USHRT_MAX)
CONVERSIONS_TO(int, INT_MIN, INT_MAX)
CONVERSIONS_TO(uint, 0, UINT_MAX)
CONVERSIONS_TO(long, LONG_MIN, LONG_MAX)
CONVERSIONS_TO(ulong, 0, ULONG_MAX)
