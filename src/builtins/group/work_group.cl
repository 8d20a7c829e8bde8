// The work-group functions. Each takes two barriers and leaves its scratch memory ready for the next call: a slot is
// read only by the sub-group that writes it next, and the result is written only after a barrier.
#include "extracted.h"
#include "group/collectives.h"

#define SLOT(T, subGroup) (*(local T*)&__weft_group_scratch()->sub_groups[subGroup])
#define RESULT(T) (*(local T*)&__weft_group_scratch()->result)

#define BROADCASTS(T)                                                                                                  \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                            \
        __weft_barrier();                                                                                              \
        if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z)                                      \
            RESULT(T) = value;                                                                                         \
        __weft_barrier();                                                                                              \
        return RESULT(T);                                                                                              \
    }                                                                                                                  \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y) {                                                      \
        return work_group_broadcast(value, x, y, 0);                                                                   \
    }                                                                                                                  \
    BUILTIN T work_group_broadcast(T value, size_t x) {                                                                \
        return work_group_broadcast(value, x, 0, 0);                                                                   \
    }

TYPES_OF(FOR_EACH_WIDE_INTEGER, BROADCASTS)
TYPES_OF(FOR_EACH_REAL, BROADCASTS)

// scanSubGroups leaves in each slot what comes before that sub-group, and in the result the whole group's total.
#define COLLECTIVES(T, operation, identity)                                                                            \
    static BUILTIN T scanSubGroups_##operation(T x) {                                                                  \
        const T inclusive = sub_group_scan_inclusive_##operation(x);                                                   \
        if (ownLane() == get_sub_group_size() - 1)                                                                     \
            SLOT(T, get_sub_group_id()) = inclusive;                                                                   \
        __weft_barrier();                                                                                              \
        if (get_local_linear_id() == 0) {                                                                              \
            T total = identity;                                                                                        \
            for (uint index = 0; index < get_num_sub_groups(); ++index) {                                              \
                const T part = SLOT(T, index);                                                                         \
                SLOT(T, index) = total;                                                                                \
                total = COMBINE_##operation(total, part);                                                              \
            }                                                                                                          \
            RESULT(T) = total;                                                                                         \
        }                                                                                                              \
        __weft_barrier();                                                                                              \
        return inclusive;                                                                                              \
    }                                                                                                                  \
    BUILTIN T work_group_reduce_##operation(T x) {                                                                     \
        scanSubGroups_##operation(x);                                                                                  \
        return RESULT(T);                                                                                              \
    }                                                                                                                  \
    BUILTIN T work_group_scan_inclusive_##operation(T x) {                                                             \
        const T inclusive = scanSubGroups_##operation(x);                                                              \
        const T before = SLOT(T, get_sub_group_id());                                                                  \
        return COMBINE_##operation(before, inclusive);                                                                 \
    }                                                                                                                  \
    BUILTIN T work_group_scan_exclusive_##operation(T x) {                                                             \
        const T lower = exchange(scanSubGroups_##operation(x), ownLane() - 1);                                         \
        const T before = SLOT(T, get_sub_group_id());                                                                  \
        return ownLane() == 0 ? before : COMBINE_##operation(before, lower);                                           \
    }

FOR_EACH_WIDE_INTEGER(CORE_OPERATIONS, COLLECTIVES)
FOR_EACH_REAL(CORE_OPERATIONS, COLLECTIVES)

BUILTIN int work_group_any(int predicate) {
    return work_group_reduce_max(predicate != 0 ? 1 : 0);
}
BUILTIN int work_group_all(int predicate) {
    return work_group_reduce_min(predicate != 0 ? 1 : 0);
}
