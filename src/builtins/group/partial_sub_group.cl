// The functions of the cl_khr_subgroup_* extensions, in which any subset of a sub-group may take part.
#include "group/collectives.h"

INLINE uint activeLanes(void) {
    return lanesWhere(true);
}
INLINE uint lowerLanes(void) {
    return (1u << ownLane()) - 1;
}
INLINE uint firstLanes(uint count) {
    return count >= 32 ? ~0u : (1u << count) - 1;
}
INLINE uint possibleLanes(void) {
    return firstLanes(get_max_sub_group_size());
}
/// All ones if there is none.
INLINE uint highest(uint lanes) {
    return 31 - clz(lanes);
}
INLINE uint4 asBallot(uint lanes) {
    return (uint4)(lanes, 0, 0, 0);
}

BUILTIN int sub_group_elect(void) {
    return (activeLanes() & lowerLanes()) == 0;
}
BUILTIN int sub_group_non_uniform_any(int predicate) {
    return sub_group_any(predicate);
}
BUILTIN int sub_group_non_uniform_all(int predicate) {
    return sub_group_all(predicate);
}

BUILTIN uint4 sub_group_ballot(int predicate) {
    return asBallot(lanesWhere(predicate != 0));
}
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) {
    return ballot[lane / 32 % 4] >> lane & 1;
}
BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
    return ballot.x >> ownLane() & 1;
}
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
    return popcount(ballot.x & possibleLanes());
}
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
    return popcount(ballot.x & lowerLanes());
}
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
    return popcount(ballot.x & (lowerLanes() * 2 + 1));
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
    return ctz(ballot.x & possibleLanes());
}
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
    return highest(ballot.x & possibleLanes());
}

BUILTIN uint4 get_sub_group_eq_mask(void) {
    return asBallot(lowerLanes() + 1);
}
BUILTIN uint4 get_sub_group_lt_mask(void) {
    return asBallot(lowerLanes());
}
BUILTIN uint4 get_sub_group_le_mask(void) {
    return asBallot(lowerLanes() * 2 + 1);
}
BUILTIN uint4 get_sub_group_ge_mask(void) {
    return asBallot(possibleLanes() & ~lowerLanes());
}
BUILTIN uint4 get_sub_group_gt_mask(void) {
    return asBallot(possibleLanes() & ~lowerLanes() << 1);
}

#define EXCHANGE(T, name, Operand, lane)                                                                               \
    BUILTIN T name(T x, Operand operand) {                                                                             \
        return exchange(x, lane);                                                                                      \
    }

#define EXCHANGES(T)                                                                                                   \
    EXCHANGE(T, sub_group_non_uniform_broadcast, uint, operand)                                                        \
    EXCHANGE(T, sub_group_shuffle, uint, operand)                                                                      \
    EXCHANGE(T, sub_group_shuffle_xor, uint, ownLane() ^ operand)                                                      \
    EXCHANGE(T, sub_group_shuffle_up, uint, ownLane() - operand)                                                       \
    EXCHANGE(T, sub_group_shuffle_down, uint, ownLane() + operand)                                                     \
    EXCHANGE(T, sub_group_rotate, int, (ownLane() + operand) % get_max_sub_group_size())                               \
    FOR_EACH_WIDTH(VECTOR_BROADCAST, T, sub_group_non_uniform_broadcast)                                               \
    BUILTIN T sub_group_clustered_rotate(T x, int delta, uint cluster) {                                               \
        return exchange(x, (ownLane() & -cluster) | ((ownLane() + delta) & (cluster - 1)));                            \
    }                                                                                                                  \
    BUILTIN T sub_group_broadcast_first(T x) {                                                                         \
        return exchange(x, ctz(activeLanes()));                                                                        \
    }                                                                                                                  \
    BUILTIN int sub_group_non_uniform_all_equal(T x) {                                                                 \
        return sub_group_all(x == sub_group_broadcast_first(x));                                                       \
    }

TYPES_OF(FOR_EACH_SCALAR, EXCHANGES)

INLINE uint activeInCluster(uint cluster) {
    return activeLanes() & firstLanes(cluster) << (ownLane() & -cluster);
}

// Each member links to the member below it, and every step doubles the distance that the links span.
#define COLLECTIVES(T, operation, identity)                                                                            \
    static BUILTIN T scan_##operation(T x, uint members) {                                                             \
        int link = highest(members & lowerLanes());                                                                    \
        FOR_EACH_STEP(step) {                                                                                          \
            const T lower = exchange(x, link);                                                                         \
            const int next = exchange(link, link);                                                                     \
            x = link >= 0 ? (T)COMBINE_##operation(lower, x) : x;                                                      \
            link = link >= 0 ? next : link;                                                                            \
        }                                                                                                              \
        return x;                                                                                                      \
    }                                                                                                                  \
    BUILTIN T sub_group_non_uniform_scan_inclusive_##operation(T x) {                                                  \
        return scan_##operation(x, activeLanes());                                                                     \
    }                                                                                                                  \
    BUILTIN T sub_group_non_uniform_scan_exclusive_##operation(T x) {                                                  \
        const uint members = activeLanes();                                                                            \
        const T lower = exchange(scan_##operation(x, members), highest(members & lowerLanes()));                       \
        return (members & lowerLanes()) == 0 ? (T)(identity) : lower;                                                  \
    }                                                                                                                  \
    BUILTIN T sub_group_non_uniform_reduce_##operation(T x) {                                                          \
        const uint members = activeLanes();                                                                            \
        return exchange(scan_##operation(x, members), highest(members));                                               \
    }                                                                                                                  \
    BUILTIN T sub_group_clustered_reduce_##operation(T x, uint cluster) {                                              \
        const uint members = activeInCluster(cluster);                                                                 \
        return exchange(scan_##operation(x, members), highest(members));                                               \
    }

#define PRODUCT(T) COLLECTIVES(T, mul, 1)
#define BITWISE(T) COLLECTIVES(T, and, -1) COLLECTIVES(T, or, 0) COLLECTIVES(T, xor, 0)

FOR_EACH_SCALAR(CORE_OPERATIONS, COLLECTIVES)
TYPES_OF(FOR_EACH_SCALAR, PRODUCT)
TYPES_OF(FOR_EACH_INTEGER, BITWISE)

/// `result` follows from the ballots `members` and `set`, the members whose predicate holds.
#define LOGICAL(operation, result)                                                                                     \
    INLINE int logical_##operation(int predicate, uint members) {                                                      \
        const uint set = lanesWhere(predicate != 0) & members;                                                         \
        return result;                                                                                                 \
    }                                                                                                                  \
    BUILTIN int sub_group_non_uniform_reduce_logical_##operation(int predicate) {                                      \
        return logical_##operation(predicate, activeLanes());                                                          \
    }                                                                                                                  \
    BUILTIN int sub_group_non_uniform_scan_inclusive_logical_##operation(int predicate) {                              \
        return logical_##operation(predicate, activeLanes() & (lowerLanes() * 2 + 1));                                 \
    }                                                                                                                  \
    BUILTIN int sub_group_non_uniform_scan_exclusive_logical_##operation(int predicate) {                              \
        return logical_##operation(predicate, activeLanes() & lowerLanes());                                           \
    }                                                                                                                  \
    BUILTIN int sub_group_clustered_reduce_logical_##operation(int predicate, uint cluster) {                          \
        return logical_##operation(predicate, activeInCluster(cluster));                                               \
    }

LOGICAL(and, set == members)
LOGICAL(or, set != 0)
LOGICAL(xor, popcount(set) % 2)
