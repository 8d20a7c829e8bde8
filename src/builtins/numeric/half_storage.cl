// vload_half, vstore_half and their aligned forms.

#include "numeric/overloads.h"

// A vector moves in one access, though it is aligned only as a half is.
#define UNALIGNED(n, unused) typedef half##n __attribute__((aligned(2))) Unaligned##n;
UNALIGNED(, )
FOR_EACH_WIDTH(UNALIGNED, )

#define LOAD_WHOLE(n, name, space)                                                                                     \
    BUILTIN float##n name##n(size_t offset, const space half* p) {                                                     \
        return convert_float##n(((const space Unaligned##n*)p)[offset]);                                               \
    }
#define STORE_WHOLE(n, name, mode, T, space)                                                                           \
    BUILTIN void name##n##mode(T##n data, size_t offset, space half* p) {                                              \
        ((space Unaligned##n*)p)[offset] = convert_half##n##mode(data);                                                \
    }

// Three components must not touch a fourth, even where the stride leaves room for one.
#define LOAD_THREE(stride, name, space)                                                                                \
    BUILTIN float3 name##3(size_t offset, const space half* p) {                                                       \
        p += stride * offset;                                                                                          \
        return (float3)(p[0], p[1], p[2]);                                                                             \
    }
#define STORE_THREE(stride, name, mode, T, space)                                                                      \
    BUILTIN void name##3##mode(T##3 data, size_t offset, space half* p) {                                              \
        half3 halves = convert_half3##mode(data);                                                                      \
        p += stride * offset;                                                                                          \
        p[0] = halves.x;                                                                                               \
        p[1] = halves.y;                                                                                               \
        p[2] = halves.z;                                                                                               \
    }

#define AT_EVERY_WIDTH(ACCESS, strideOfThree, ...)                                                                     \
    ACCESS##_WHOLE(, __VA_ARGS__) ACCESS##_WHOLE(2, __VA_ARGS__) ACCESS##_THREE(strideOfThree, __VA_ARGS__)            \
        ACCESS##_WHOLE(4, __VA_ARGS__) ACCESS##_WHOLE(8, __VA_ARGS__) ACCESS##_WHOLE(16, __VA_ARGS__)

#define LOADS(space)                                                                                                   \
    AT_EVERY_WIDTH(LOAD, 3, vload_half, space)                                                                         \
    AT_EVERY_WIDTH(LOAD, 4, vloada_half, space)
#define STORES_IN_MODE(mode, T, space)                                                                                 \
    AT_EVERY_WIDTH(STORE, 3, vstore_half, mode, T, space)                                                              \
    AT_EVERY_WIDTH(STORE, 4, vstorea_half, mode, T, space)
#define STORES(T, space)                                                                                               \
    STORES_IN_MODE(, T, space)                                                                                         \
    STORES_IN_MODE(_rte, T, space)                                                                                     \
    STORES_IN_MODE(_rtz, T, space)                                                                                     \
    STORES_IN_MODE(_rtp, T, space)                                                                                     \
    STORES_IN_MODE(_rtn, T, space)
#define LOADS_AND_STORES(space) LOADS(space) STORES(float, space) STORES(double, space)

LOADS(constant)
LOADS_AND_STORES(global)
LOADS_AND_STORES(local)
LOADS_AND_STORES(private)
LOADS_AND_STORES(generic)
