// The functions that make an ndrange_t.
#include "numeric/overloads.h"

static constant size_t zeros[3] = {0};

#define RANGE(dimensions, offsets, sizes, groups)                                                                      \
    ndrange_t range = {dimensions, {0}, {0}, {0}};                                                                     \
    for (uint axis = 0; axis < dimensions; ++axis) {                                                                   \
        range.globalWorkOffset[axis] = (offsets)[axis];                                                                \
        range.globalWorkSize[axis] = (sizes)[axis];                                                                    \
        range.localWorkSize[axis] = (groups)[axis];                                                                    \
    }                                                                                                                  \
    return range

/// `at` turns a parameter into an array.
#define RANGES(n, Sizes, at)                                                                                           \
    BUILTIN ndrange_t ndrange_##n##D(Sizes size) {                                                                     \
        RANGE(n, zeros, at size, zeros);                                                                               \
    }                                                                                                                  \
    BUILTIN ndrange_t ndrange_##n##D(Sizes size, Sizes group) {                                                        \
        RANGE(n, zeros, at size, at group);                                                                            \
    }                                                                                                                  \
    BUILTIN ndrange_t ndrange_##n##D(Sizes offset, Sizes size, Sizes group) {                                          \
        RANGE(n, at offset, at size, at group);                                                                        \
    }

RANGES(1, size_t, &)
RANGES(2, const private size_t*, )
RANGES(3, const private size_t*, )
