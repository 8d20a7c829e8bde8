// A barrier orders all memory, whatever its flags; only a scope beyond the group costs more.
#include "numeric/overloads.h"

static void fenceBeyond(memory_scope own, cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (scope != own && scope != memory_scope_sub_group && scope != memory_scope_work_item)
        atomic_work_item_fence(flags, order, scope);
}

BUILTIN void barrier(cl_mem_fence_flags) {
    __weft_barrier();
}
BUILTIN void work_group_barrier(cl_mem_fence_flags) {
    __weft_barrier();
}
BUILTIN void sub_group_barrier(cl_mem_fence_flags) {
    __weft_sub_group_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fenceBeyond(memory_scope_work_group, flags, memory_order_release, scope);
    __weft_barrier();
    fenceBeyond(memory_scope_work_group, flags, memory_order_acquire, scope);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fenceBeyond(memory_scope_sub_group, flags, memory_order_release, scope);
    __weft_sub_group_barrier();
    fenceBeyond(memory_scope_sub_group, flags, memory_order_acquire, scope);
}
