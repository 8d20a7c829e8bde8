// C11 atomics and fences. Each is a switch over order and scope, of which one instruction is left after inlining.
#include "types.h"

INLINE int clangScope(memory_scope scope) {
    switch (scope) {
    case memory_scope_work_item:
    case memory_scope_sub_group: return __MEMORY_SCOPE_WVFRNT;
    case memory_scope_work_group: return __MEMORY_SCOPE_WRKGRP;
    case memory_scope_device: return __MEMORY_SCOPE_DEVICE;
    default: return __MEMORY_SCOPE_SYSTEM;
    }
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags, memory_order order, memory_scope scope) {
    __scoped_atomic_thread_fence(order, clangScope(scope));
}

// Kernels use the old fences to publish results to other groups, so on global memory they reach that far.
INLINE void oldFence(cl_mem_fence_flags flags, memory_order order) {
    atomic_work_item_fence(flags, order, flags == CLK_LOCAL_MEM_FENCE ? memory_scope_work_group : memory_scope_device);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    oldFence(flags, memory_order_acq_rel);
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) {
    oldFence(flags, memory_order_acquire);
}
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) {
    oldFence(flags, memory_order_release);
}

#define UNPACK(...) __VA_ARGS__

/// Defines name_explicit with an order and a scope, which `body` uses, and the two forms that leave them out.
#define THREE_FORMS(Result, name, parameters, arguments, body)                                                         \
    BUILTIN Result name##_explicit(UNPACK parameters, memory_order order, memory_scope scope) {                        \
        body;                                                                                                          \
    }                                                                                                                  \
    BUILTIN Result name##_explicit(UNPACK parameters, memory_order order) {                                            \
        return name##_explicit(UNPACK arguments, order, memory_scope_device);                                          \
    }                                                                                                                  \
    BUILTIN Result name(UNPACK parameters) {                                                                           \
        return name##_explicit(UNPACK arguments, memory_order_seq_cst, memory_scope_device);                           \
    }

#define FETCH(operation, T, Operand, space)                                                                            \
    THREE_FORMS(T, atomic_fetch_##operation, (volatile space atomic_##T * p, Operand value), (p, value),               \
                return __scoped_atomic_fetch_##operation((space T*)p, value, order, clangScope(scope)))

#define ARITHMETIC(T, space)                                                                                           \
    FETCH(add, T, T, space) FETCH(sub, T, T, space) FETCH(min, T, T, space) FETCH(max, T, T, space)
#define INTEGER_ATOMICS(T)                                                                                             \
    ARITHMETIC(T, generic) FETCH(and, T, T, generic) FETCH(or, T, T, generic) FETCH(xor, T, T, generic)
#define REAL_ATOMICS(T) ARITHMETIC(T, generic) ARITHMETIC(T, global) ARITHMETIC(T, local)

TYPES_OF(FOR_EACH_WIDE_INTEGER, INTEGER_ATOMICS)
REAL_ATOMICS(float)
REAL_ATOMICS(double)
// For atomic_uintptr_t with a ptrdiff_t.
FETCH(add, ulong, long, generic)
FETCH(sub, ulong, long, generic)

/// The weak form is the strong one, which never fails spuriously.
#define COMPARE_EXCHANGE(name, T, Bits)                                                                                \
    BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T value, memory_order order,                     \
                                 memory_order failure, memory_scope scope) {                                           \
        Bits seen = as_##Bits(*expected);                                                                              \
        const bool exchanged = __scoped_atomic_compare_exchange_n((Bits*)p, &seen, as_##Bits(value), false, order,     \
                                                                  failure, clangScope(scope));                         \
        if (!exchanged)                                                                                                \
            *expected = as_##T(seen);                                                                                  \
        return exchanged;                                                                                              \
    }                                                                                                                  \
    BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T value, memory_order order,                     \
                                 memory_order failure) {                                                               \
        return name##_explicit(p, expected, value, order, failure, memory_scope_device);                               \
    }                                                                                                                  \
    BUILTIN bool name(volatile atomic_##T* p, T* expected, T value) {                                                  \
        return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst, memory_scope_device);   \
    }

#define ACCESSES(T, Bits)                                                                                              \
    BUILTIN void atomic_init(volatile atomic_##T* p, T value) {                                                        \
        *(T*)p = value;                                                                                                \
    }                                                                                                                  \
    THREE_FORMS(T, atomic_load, (volatile atomic_##T * p), (p),                                                        \
                return as_##T(__scoped_atomic_load_n((Bits*)p, order, clangScope(scope))))                             \
    THREE_FORMS(void, atomic_store, (volatile atomic_##T * p, T value), (p, value),                                    \
                __scoped_atomic_store_n((Bits*)p, as_##Bits(value), order, clangScope(scope)))                         \
    THREE_FORMS(T, atomic_exchange, (volatile atomic_##T * p, T value), (p, value),                                    \
                return as_##T(__scoped_atomic_exchange_n((Bits*)p, as_##Bits(value), order, clangScope(scope))))       \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, Bits)                                                          \
    COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, Bits)

ACCESSES(int, uint)
ACCESSES(uint, uint)
ACCESSES(float, uint)
ACCESSES(long, ulong)
ACCESSES(ulong, ulong)
ACCESSES(double, ulong)

THREE_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * p), (p),
            return atomic_exchange_explicit(p, 1, order, scope) != 0)
THREE_FORMS(void, atomic_flag_clear, (volatile atomic_flag * p), (p), atomic_store_explicit(p, 0, order, scope))
