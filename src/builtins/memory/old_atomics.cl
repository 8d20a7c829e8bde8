// The atomics of OpenCL C 1.x, which are relaxed.
#include "numeric/overloads.h"

#define SCOPE_global __MEMORY_SCOPE_DEVICE
#define SCOPE_local __MEMORY_SCOPE_WRKGRP

#define UPDATE(name, operation, T, space)                                                                              \
    BUILTIN T name(volatile space T* p, T value) {                                                                     \
        return __scoped_atomic_##operation((space T*)p, value, __ATOMIC_RELAXED, SCOPE_##space);                       \
    }

#define ATOMICS_IN(space, prefix, T)                                                                                   \
    UPDATE(prefix##_add, fetch_add, T, space)                                                                          \
    UPDATE(prefix##_sub, fetch_sub, T, space)                                                                          \
    UPDATE(prefix##_min, fetch_min, T, space)                                                                          \
    UPDATE(prefix##_max, fetch_max, T, space)                                                                          \
    UPDATE(prefix##_and, fetch_and, T, space)                                                                          \
    UPDATE(prefix##_or, fetch_or, T, space)                                                                            \
    UPDATE(prefix##_xor, fetch_xor, T, space)                                                                          \
    UPDATE(prefix##_xchg, exchange_n, T, space)                                                                        \
    BUILTIN T prefix##_inc(volatile space T* p) {                                                                      \
        return __scoped_atomic_fetch_add((space T*)p, 1, __ATOMIC_RELAXED, SCOPE_##space);                             \
    }                                                                                                                  \
    BUILTIN T prefix##_dec(volatile space T* p) {                                                                      \
        return __scoped_atomic_fetch_sub((space T*)p, 1, __ATOMIC_RELAXED, SCOPE_##space);                             \
    }                                                                                                                  \
    BUILTIN T prefix##_cmpxchg(volatile space T* p, T expected, T value) {                                             \
        __scoped_atomic_compare_exchange_n((space T*)p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,   \
                                           SCOPE_##space);                                                             \
        return expected;                                                                                               \
    }

#define ATOMICS(prefix, T) ATOMICS_IN(global, prefix, T) ATOMICS_IN(local, prefix, T)

ATOMICS(atomic, int)
ATOMICS(atomic, uint)
ATOMICS(atom, int)
ATOMICS(atom, uint)
ATOMICS(atom, long)
ATOMICS(atom, ulong)

BUILTIN float atomic_xchg(volatile global float* p, float value) {
    return as_float(atomic_xchg((volatile global uint*)p, as_uint(value)));
}

BUILTIN float atomic_xchg(volatile local float* p, float value) {
    return as_float(atomic_xchg((volatile local uint*)p, as_uint(value)));
}
