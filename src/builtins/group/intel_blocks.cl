// The block reads and writes of cl_intel_subgroups. Each component is one row, which the lanes cover side by side.
#include "group/lanes.h"
#include "image/format.h"

WEFT_PURE BUILTIN Image __weft_unwrap(read_only image2d_t handle);
WEFT_PURE BUILTIN Image __weft_unwrap(write_only image2d_t handle);
WEFT_PURE BUILTIN Image __weft_unwrap(read_write image2d_t handle);

INLINE int texelBytes(Image image) {
    return layoutOf(image->channel_order, image->channel_type).bytes;
}

INLINE global uchar* rowAt(Image image, int y) {
    return (global uchar*)image->data + y * image->row_pitch;
}

/// Beyond either end of the row, the texel at that end repeats.
static __attribute__((noinline, cold, pure)) ulong readAcrossEdge(const global uchar* row, int rowBytes, int texel,
                                                                  long x, int bytes) {
    ulong value = 0;
    for (long at = x + bytes - 1; at >= x; --at)
        value = value << 8 | row[at < 0          ? at & (texel - 1)
                                 : at < rowBytes ? at
                                                 : rowBytes - texel + (at & (texel - 1))];
    return value;
}

static __attribute__((noinline, cold)) void writeAcrossEdge(global uchar* row, int rowBytes, long x, int bytes,
                                                            ulong value) {
    for (long at = x; at < x + bytes; ++at, value >>= 8)
        if (at >= 0 && at < rowBytes)
            row[at] = value;
}

// An image's x coordinate counts bytes, and its texels are not converted.
#define ELEMENTS(T)                                                                                                    \
    typedef T Unaligned_##T __attribute__((aligned(1)));                                                               \
    T __weft_read_block_##T(Image image, int2 at) {                                                                    \
        const int rowBytes = image->width * texelBytes(image);                                                         \
        const int x = (uint)at.x + ownLane() * (uint)sizeof(T);                                                        \
        const global uchar* row = rowAt(image, clamp(at.y, 0, (int)image->height - 1));                                \
        if (UNLIKELY(x < 0 || x > rowBytes - (int)sizeof(T)))                                                          \
            return readAcrossEdge(row, rowBytes, texelBytes(image), x, sizeof(T));                                     \
        return *(const global Unaligned_##T*)(row + x);                                                                \
    }                                                                                                                  \
    void __weft_write_block_##T(Image image, int2 at, T value) {                                                       \
        const int rowBytes = image->width * texelBytes(image);                                                         \
        const int x = (uint)at.x + ownLane() * (uint)sizeof(T);                                                        \
        if ((uint)at.y >= image->height)                                                                               \
            return;                                                                                                    \
        if (UNLIKELY(x < 0 || x > rowBytes - (int)sizeof(T)))                                                          \
            writeAcrossEdge(rowAt(image, at.y), rowBytes, x, sizeof(T), value);                                        \
        else                                                                                                           \
            *(global Unaligned_##T*)(rowAt(image, at.y) + x) = value;                                                  \
    }

ELEMENTS(uchar)
ELEMENTS(ushort)
ELEMENTS(uint)
ELEMENTS(ulong)

// With these, a scalar is a vector whose width is left empty.
#define COMPONENTS_(F, f) F(f, 0)
#define COMPONENT(T, i) ((private T*)&value)[i]

#define IN_BUFFER(i) p[ownLane() + i * (size_t)get_max_sub_group_size()]
#define READ_BUFFER(T, i) IN_BUFFER(i)
#define WRITE_BUFFER(T, i) IN_BUFFER(i) = COMPONENT(T, i)
#define READ_IMAGE(T, i) __weft_read_block_##T(__weft_unwrap(image), at + (int2)(0, i))
#define WRITE_IMAGE(T, i) __weft_write_block_##T(__weft_unwrap(image), at + (int2)(0, i), COMPONENT(T, i))

#define READ(n, T, suffix, ELEMENT, ...)                                                                               \
    BUILTIN T##n intel_sub_group_block_read##suffix##n(__VA_ARGS__) {                                                  \
        return BY_COMPONENT(T, n, ELEMENT, T);                                                                         \
    }
#define WRITE(n, T, suffix, ELEMENT, ...)                                                                              \
    BUILTIN void intel_sub_group_block_write##suffix##n(__VA_ARGS__, T##n value) {                                     \
        COMPONENTS_##n(ELEMENT, T);                                                                                    \
    }
#define BLOCK(n, T, suffix)                                                                                            \
    READ(n, T, suffix, READ_BUFFER, const global T* p)                                                                 \
    READ(n, T, suffix, READ_IMAGE, read_only image2d_t image, int2 at)                                                 \
    READ(n, T, suffix, READ_IMAGE, read_write image2d_t image, int2 at)                                                \
    WRITE(n, T, suffix, WRITE_BUFFER, global T* p)                                                                     \
    WRITE(n, T, suffix, WRITE_IMAGE, write_only image2d_t image, int2 at)                                              \
    WRITE(n, T, suffix, WRITE_IMAGE, read_write image2d_t image, int2 at)
#define BLOCKS(...)                                                                                                    \
    BLOCK(, __VA_ARGS__) BLOCK(2, __VA_ARGS__) BLOCK(4, __VA_ARGS__) BLOCK(8, __VA_ARGS__) BLOCK(16, __VA_ARGS__)

BLOCKS(uint, )
BLOCKS(uchar, _uc)
BLOCKS(ushort, _us)
BLOCKS(uint, _ui)
BLOCKS(ulong, _ul)
