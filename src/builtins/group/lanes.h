// A sub-group's view of the lanes. Where a kernel requires narrow sub-groups, a GPU's warp holds several of them.
#pragma once

#include "numeric/overloads.h"

INLINE bool sharesWarp(void) {
    return __weft_on_gpu() && __weft_sub_group_width() < 32;
}

/// The device's lane at which this sub-group starts.
INLINE uint firstLane(void) {
    return sharesWarp() ? __weft_lane() & -__weft_sub_group_width() : 0;
}

INLINE uint ownLane(void) {
    return sharesWarp() ? __weft_lane() & (__weft_sub_group_width() - 1) : __weft_lane();
}

/// A bit for each lane of the sub-group that takes part and whose `condition` holds.
INLINE uint lanesWhere(bool condition) {
    const uint lanes = __weft_ballot(condition);
    return sharesWarp() ? lanes >> firstLane() & ((1u << __weft_sub_group_width()) - 1) : lanes;
}
