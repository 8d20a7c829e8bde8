// Loads, stores and shuffles of whole vectors.
#include "types.h"

#define LOAD(n, T, space)                                                                                              \
    BUILTIN T##n vload##n(size_t offset, const space T* p) {                                                           \
        return ((const space Unaligned##T##n*)p)[offset];                                                              \
    }
#define STORE(n, T, space)                                                                                             \
    BUILTIN void vstore##n(T##n value, size_t offset, space T* p) {                                                    \
        ((space Unaligned##T##n*)p)[offset] = value;                                                                   \
    }

// In memory a vector of three is as large as one of four, so these go by component.
#define LOAD_3(T, space)                                                                                               \
    BUILTIN T##3 vload3(size_t offset, const space T* p) {                                                             \
        p += offset * 3;                                                                                               \
        return (T##3)(p[0], p[1], p[2]);                                                                               \
    }
#define STORE_3(T, space)                                                                                              \
    BUILTIN void vstore3(T##3 value, size_t offset, space T* p) {                                                      \
        p += offset * 3;                                                                                               \
        p[0] = value.x;                                                                                                \
        p[1] = value.y;                                                                                                \
        p[2] = value.z;                                                                                                \
    }

#define POWERS_OF_TWO(F, ...) F(2, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define UNALIGNED(n, T) typedef T##n Unaligned##T##n __attribute__((aligned(sizeof(T))));
#define LOADS(T, space) POWERS_OF_TWO(LOAD, T, space) LOAD_3(T, space)
#define ACCESSES(T, space) LOADS(T, space) POWERS_OF_TWO(STORE, T, space) STORE_3(T, space)
#define ALL_ACCESSES(T)                                                                                                \
    POWERS_OF_TWO(UNALIGNED, T)                                                                                        \
    LOADS(T, constant) ACCESSES(T, global) ACCESSES(T, local) ACCESSES(T, private) ACCESSES(T, generic)

TYPES_OF(FOR_EACH_SCALAR, ALL_ACCESSES)

// The mask is reduced as a whole, since only then do code generators see one permutation.
#define PICK(m, i) x[places[i]]
#define SHUFFLE(n, m, T, Mask)                                                                                         \
    BUILTIN T##n shuffle(T##m x, Mask##n mask) {                                                                       \
        const Mask##n places = mask & (Mask)(m - 1);                                                                   \
        return BY_COMPONENT(T, n, PICK, m);                                                                            \
    }                                                                                                                  \
    BUILTIN T##n shuffle2(T##m x, T##m y, Mask##n mask) {                                                              \
        return (mask & (Mask)m) == (Mask)0 ? shuffle(x, mask) : shuffle(y, mask);                                      \
    }
#define SHUFFLES(...)                                                                                                  \
    POWERS_OF_TWO(SHUFFLE, 2, __VA_ARGS__)                                                                             \
    POWERS_OF_TWO(SHUFFLE, 4, __VA_ARGS__)                                                                             \
    POWERS_OF_TWO(SHUFFLE, 8, __VA_ARGS__) POWERS_OF_TWO(SHUFFLE, 16, __VA_ARGS__)

// clang-format off
SHUFFLES(char, uchar) SHUFFLES(uchar, uchar)
SHUFFLES(short, ushort) SHUFFLES(ushort, ushort) SHUFFLES(half, ushort)
SHUFFLES(int, uint) SHUFFLES(uint, uint) SHUFFLES(float, uint)
SHUFFLES(long, ulong) SHUFFLES(ulong, ulong) SHUFFLES(double, ulong)
