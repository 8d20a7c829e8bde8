// The work-item functions.
#include "group/lanes.h"

static size_t pick(uint dimension, size_t x, size_t y, size_t z, size_t otherwise) {
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : otherwise;
}

// Every load has a constant offset, so that launch facts can replace it.
#define LAUNCH(field, otherwise)                                                                                       \
    pick(dimension, __weft_launch()->field[0], __weft_launch()->field[1], __weft_launch()->field[2], otherwise)
#define ID(kind) pick(dimension, __weft_##kind##_x(), __weft_##kind##_y(), __weft_##kind##_z(), 0)

BUILTIN uint get_work_dim(void) {
    return __weft_launch()->work_dim;
}
BUILTIN size_t get_global_size(uint dimension) {
    return LAUNCH(global_size, 1);
}
BUILTIN size_t get_global_offset(uint dimension) {
    return LAUNCH(global_offset, 0);
}
BUILTIN size_t get_num_groups(uint dimension) {
    return LAUNCH(num_groups, 1);
}
BUILTIN size_t get_local_size(uint dimension) {
    return LAUNCH(local_size, 1);
}
BUILTIN size_t get_enqueued_local_size(uint dimension) {
    return LAUNCH(enqueued_local_size, 1);
}
BUILTIN size_t get_global_id(uint dimension) {
    return LAUNCH(origin, 0) + ID(item);
}
BUILTIN size_t get_group_id(uint dimension) {
    return LAUNCH(first_group, 0) + ID(group);
}
BUILTIN size_t get_local_id(uint dimension) {
    return ID(local);
}

static size_t fromOffset(uint dimension) {
    return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void) {
    return (fromOffset(2) * get_global_size(1) + fromOffset(1)) * get_global_size(0) + fromOffset(0);
}

BUILTIN size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static uint groupItems(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
static uint enqueuedItems(void) {
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}
static uint subGroupsFor(uint items) {
    return (items + __weft_sub_group_width() - 1) / __weft_sub_group_width();
}

BUILTIN uint get_sub_group_local_id(void) {
    return ownLane();
}
BUILTIN uint get_sub_group_id(void) {
    return (uint)get_local_linear_id() / __weft_sub_group_width();
}
BUILTIN uint get_num_sub_groups(void) {
    return subGroupsFor(groupItems());
}
BUILTIN uint get_enqueued_num_sub_groups(void) {
    return subGroupsFor(enqueuedItems());
}
BUILTIN uint get_max_sub_group_size(void) {
    return min(__weft_sub_group_width(), enqueuedItems());
}

BUILTIN uint get_sub_group_size(void) {
    const uint width = __weft_sub_group_width();
    // The first case folds once the local size is known.
    return groupItems() % width == 0 ? width : min(width, groupItems() - get_sub_group_id() * width);
}
