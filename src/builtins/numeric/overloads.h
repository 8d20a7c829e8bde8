// Macros that make a function's vector and address-space overloads from its scalar definition.
#pragma once

#include "primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
/// A helper that is merged into its callers when the library is built.
#define INLINE static inline __attribute__((always_inline))
/// A rare path, which stays out of line and is called for one work-item at a time.
#define COLD static __attribute__((noinline, cold, const))
#define UNLIKELY(condition) __builtin_expect((condition), 0)

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
/// The type with `n` components of type `T`; `n` may be empty.
#define VECTOR(T, n) PASTE(T, n)

#define FOR_EACH_WIDTH(F, ...)                                                                                         \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

#define COMPONENTS_2(F, f) F(f, 0), F(f, 1)
#define COMPONENTS_3(F, f) COMPONENTS_2(F, f), F(f, 2)
#define COMPONENTS_4(F, f) COMPONENTS_3(F, f), F(f, 3)
#define COMPONENTS_8(F, f) COMPONENTS_4(F, f), F(f, 4), F(f, 5), F(f, 6), F(f, 7)
#define COMPONENTS_16(F, f)                                                                                            \
    COMPONENTS_8(F, f), F(f, 8), F(f, 9), F(f, 10), F(f, 11), F(f, 12), F(f, 13), F(f, 14), F(f, 15)
/// The vector whose component i is F(f, i).
#define BY_COMPONENT(T, n, F, f) (VECTOR(T, n))(COMPONENTS_##n(F, f))

#define CALL_1(f, i) f(a[i])
#define CALL_2(f, i) f(a[i], b[i])
#define CALL_3(f, i) f(a[i], b[i], c[i])
#define CALL_1_OUT(f, i) f(a[i], &parts[i])
#define CALL_2_OUT(f, i) f(a[i], b[i], &parts[i])

#define WIDEN_1(n, R, f, A)                                                                                            \
    BUILTIN VECTOR(R, n) f(VECTOR(A, n) a) {                                                                           \
        return BY_COMPONENT(R, n, CALL_1, f);                                                                          \
    }
#define WIDEN_2(n, R, f, A, B)                                                                                         \
    BUILTIN VECTOR(R, n) f(VECTOR(A, n) a, VECTOR(B, n) b) {                                                           \
        return BY_COMPONENT(R, n, CALL_2, f);                                                                          \
    }
#define WIDEN_3(n, R, f, A, B, C)                                                                                      \
    BUILTIN VECTOR(R, n) f(VECTOR(A, n) a, VECTOR(B, n) b, VECTOR(C, n) c) {                                           \
        return BY_COMPONENT(R, n, CALL_3, f);                                                                          \
    }
#define WIDEN_FIRST(n, T, f, B)                                                                                        \
    BUILTIN VECTOR(T, n) f(VECTOR(T, n) a, B b) {                                                                      \
        return f(a, (VECTOR(B, n))b);                                                                                  \
    }
#define WIDEN_FIRST_OF_3(n, T, f)                                                                                      \
    BUILTIN VECTOR(T, n) f(VECTOR(T, n) a, T b, T c) {                                                                 \
        return f(a, (VECTOR(T, n))b, (VECTOR(T, n))c);                                                                 \
    }

/// The vector overloads of `R f(A)`, `R f(A, B)` and `R f(A, B, C)`.
#define VECTORIZE_1(R, f, A) FOR_EACH_WIDTH(WIDEN_1, R, f, A)
#define VECTORIZE_2(R, f, A, B) FOR_EACH_WIDTH(WIDEN_2, R, f, A, B)
#define VECTORIZE_3(R, f, A, B, C) FOR_EACH_WIDTH(WIDEN_3, R, f, A, B, C)
/// The overloads of `T f(T, B)` in which only the first argument is a vector.
#define VECTORIZE_FIRST(T, f, B) FOR_EACH_WIDTH(WIDEN_FIRST, T, f, B)

#define PARAMETERS_1(T) T a
#define PARAMETERS_2(T) T a, T b
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define PART(parts, i) parts[i]

#define OUTPUT_IN(space, count, T, f, Out)                                                                             \
    BUILTIN T f(PARAMETERS_##count(T), space Out* out) {                                                               \
        Out value;                                                                                                     \
        T result = f(ARGUMENTS_##count, &value);                                                                       \
        *out = value;                                                                                                  \
        return result;                                                                                                 \
    }
#define OUTPUT_IN_OTHER_SPACES(...)                                                                                    \
    OUTPUT_IN(global, __VA_ARGS__) OUTPUT_IN(local, __VA_ARGS__) OUTPUT_IN(generic, __VA_ARGS__)
#define WIDEN_WITH_OUTPUT(n, count, T, f, Out)                                                                         \
    BUILTIN VECTOR(T, n) f(PARAMETERS_##count(VECTOR(T, n)), private VECTOR(Out, n) * out) {                           \
        Out parts[n];                                                                                                  \
        VECTOR(T, n) result = BY_COMPONENT(T, n, CALL_##count##_OUT, f);                                               \
        *out = BY_COMPONENT(Out, n, PART, parts);                                                                      \
        return result;                                                                                                 \
    }                                                                                                                  \
    OUTPUT_IN_OTHER_SPACES(count, VECTOR(T, n), f, VECTOR(Out, n))

/// All other overloads of a function that takes `count` arguments of type T and then a `private Out*`.
#define VECTORIZE_WITH_OUTPUT(count, T, f, Out)                                                                        \
    BUILTIN T f(PARAMETERS_##count(T), private Out* out);                                                              \
    OUTPUT_IN_OTHER_SPACES(count, T, f, Out) FOR_EACH_WIDTH(WIDEN_WITH_OUTPUT, count, T, f, Out)
