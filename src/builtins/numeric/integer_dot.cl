// cl_khr_integer_dot_product.

#include "numeric/overloads.h"

#define DOT_PRODUCTS(Result, A, B, signs)                                                                              \
    BUILTIN Result dot(A a, B b) {                                                                                     \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                                          \
    }                                                                                                                  \
    BUILTIN Result dot_acc_sat(A a, B b, Result sum) {                                                                 \
        return add_sat(dot(a, b), sum);                                                                                \
    }                                                                                                                  \
    BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) {                                                  \
        return dot(UNPACK(A, a), UNPACK(B, b));                                                                        \
    }                                                                                                                  \
    BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) {                              \
        return dot_acc_sat(UNPACK(A, a), UNPACK(B, b), sum);                                                           \
    }
#define UNPACK(T, x) convert_##T((uint4)(x, x >> 8, x >> 16, x >> 24))

DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DOT_PRODUCTS(int, char4, char4, ss)
DOT_PRODUCTS(int, uchar4, char4, us)
DOT_PRODUCTS(int, char4, uchar4, su)
