// The sub-group functions in which every work-item of the sub-group takes part.
#include "group/collectives.h"

BUILTIN int sub_group_any(int predicate) {
    return lanesWhere(predicate != 0) != 0;
}
BUILTIN int sub_group_all(int predicate) {
    return lanesWhere(predicate == 0) == 0;
}

#define BROADCASTS(T)                                                                                                  \
    BUILTIN T sub_group_broadcast(T x, uint lane) {                                                                    \
        return exchange(x, lane);                                                                                      \
    }                                                                                                                  \
    FOR_EACH_WIDTH(VECTOR_BROADCAST, T, sub_group_broadcast)

TYPES_OF(FOR_EACH_SCALAR, BROADCASTS)

// A scan reads only lower lanes, which exist even in a short sub-group; so a reduction is the end of a scan.
#define COLLECTIVES(T, operation, identity)                                                                            \
    BUILTIN T sub_group_scan_inclusive_##operation(T x) {                                                              \
        FOR_EACH_STEP(step) {                                                                                          \
            const T lower = exchange(x, ownLane() - step);                                                             \
            x = ownLane() >= step ? (T)COMBINE_##operation(lower, x) : x;                                              \
        }                                                                                                              \
        return x;                                                                                                      \
    }                                                                                                                  \
    BUILTIN T sub_group_scan_exclusive_##operation(T x) {                                                              \
        const T lower = exchange(sub_group_scan_inclusive_##operation(x), ownLane() - 1);                              \
        return ownLane() == 0 ? (T)(identity) : lower;                                                                 \
    }                                                                                                                  \
    BUILTIN T sub_group_reduce_##operation(T x) {                                                                      \
        return exchange(sub_group_scan_inclusive_##operation(x), get_sub_group_size() - 1);                            \
    }

FOR_EACH_SCALAR(CORE_OPERATIONS, COLLECTIVES)
