#pragma once

#include "numeric/overloads.h"

#define WIDEN_CONVERSION(n, To, suffix, From)                                                                          \
    BUILTIN To##n convert_##To##n##suffix(From##n a) {                                                                 \
        return BY_COMPONENT(To, n, CALL_1, convert_##To##suffix);                                                      \
    }

/// Defines a conversion at every width, from the `result` for a scalar `x`.
#define CONVERSION(To, suffix, From, result)                                                                           \
    BUILTIN To convert_##To##suffix(From x) {                                                                          \
        return result;                                                                                                 \
    }                                                                                                                  \
    FOR_EACH_WIDTH(WIDEN_CONVERSION, To, suffix, From)

#define WIDEN_CAST(n, To, suffix, From)                                                                                \
    BUILTIN To##n convert_##To##n##suffix(From##n x) {                                                                 \
        return __builtin_convertvector(x, To##n);                                                                      \
    }

/// Defines, at every width, a conversion that is the language's own.
#define CAST(To, suffix, From)                                                                                         \
    BUILTIN To convert_##To##suffix(From x) {                                                                          \
        return x;                                                                                                      \
    }                                                                                                                  \
    FOR_EACH_WIDTH(WIDEN_CAST, To, suffix, From)
