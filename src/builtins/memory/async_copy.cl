// A copy is shared among the group's work-items and done at once, so waiting for it is a barrier.
#include "types.h"

/// `Element` is `T`, but with four components in place of three.
#define COPY(T, Element, to, from, toStride, fromStride)                                                               \
    BUILTIN event_t async_work_group_strided_copy(to T* target, const from T* source, size_t count, size_t stride,     \
                                                  event_t event) {                                                     \
        const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                                \
        for (size_t first = 0; first < count; first += items) {                                                        \
            const size_t index = first + get_local_linear_id();                                                        \
            if (index < count)                                                                                         \
                ((to Element*)target)[index * toStride] = ((const from Element*)source)[index * fromStride];           \
        }                                                                                                              \
        return event;                                                                                                  \
    }                                                                                                                  \
    BUILTIN event_t async_work_group_copy(to T* target, const from T* source, size_t count, event_t event) {           \
        return async_work_group_strided_copy(target, source, count, 1, event);                                         \
    }

#define COPIES(T, Element)                                                                                             \
    COPY(T, Element, local, global, 1, stride)                                                                         \
    COPY(T, Element, global, local, stride, 1)                                                                         \
    BUILTIN void prefetch(const global T*, size_t) {}

#define ALL_COPIES(T)                                                                                                  \
    COPIES(T, T) COPIES(T##2, T##2) COPIES(T##3, T##4) COPIES(T##4, T##4) COPIES(T##8, T##8) COPIES(T##16, T##16)

TYPES_OF(FOR_EACH_SCALAR, ALL_COPIES)

BUILTIN void wait_group_events(int, private event_t*) {
    __weft_barrier();
}
BUILTIN void wait_group_events(int, generic event_t*) {
    __weft_barrier();
}
