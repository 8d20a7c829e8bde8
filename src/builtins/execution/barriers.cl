// A barrier orders all memory, whatever its flags; only a scope beyond the group costs more.
#include "primitives.h"

#define OVERLOAD __attribute__((overloadable))

static void fenceBeyond(memory_scope own, cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (scope != own && scope != memory_scope_sub_group && scope != memory_scope_work_item)
        atomic_work_item_fence(flags, order, scope);
}

OVERLOAD void barrier(cl_mem_fence_flags) {
    __weft_barrier();
}
OVERLOAD void work_group_barrier(cl_mem_fence_flags) {
    __weft_barrier();
}
OVERLOAD void sub_group_barrier(cl_mem_fence_flags) {
    __weft_sub_group_barrier();
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fenceBeyond(memory_scope_work_group, flags, memory_order_release, scope);
    __weft_barrier();
    fenceBeyond(memory_scope_work_group, flags, memory_order_acquire, scope);
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fenceBeyond(memory_scope_sub_group, flags, memory_order_release, scope);
    __weft_sub_group_barrier();
    fenceBeyond(memory_scope_sub_group, flags, memory_order_acquire, scope);
}
