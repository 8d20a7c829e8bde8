// How texels lie in memory. Every format is up to four bit fields, in the order that they are stored.
#pragma once

#define REAL_BITS 32
#include "image/access.h"
#include "numeric/real.h"

typedef struct {
    uint bytes;
    uint4 shifts; ///< Within the 32-bit word that holds each channel.
    uint4 widths;
} Layout;

INLINE uint channelCount(uint order) {
    if (order == CLK_R || order == CLK_A || order == CLK_INTENSITY || order == CLK_LUMINANCE || order == CLK_DEPTH)
        return 1;
    return order == CLK_RG || order == CLK_RA ? 2 : 4;
}

INLINE uint channelBits(uint type) {
    if (type == CLK_FLOAT || type == CLK_SIGNED_INT32 || type == CLK_UNSIGNED_INT32)
        return 32;
    return type == CLK_UNORM_INT8 || type == CLK_SNORM_INT8 || type == CLK_SIGNED_INT8 || type == CLK_UNSIGNED_INT8
               ? 8
               : 16;
}

INLINE bool isSigned(uint type) {
    return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16 || type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 ||
           type == CLK_SIGNED_INT32;
}

INLINE bool isSrgb(uint order) {
    return order == CLK_sRGBA || order == CLK_sBGRA;
}

/// A packed format with no alpha gets a fourth field all the same, which is never used.
INLINE Layout layoutOf(uint order, uint type) {
    switch (type) {
    case CLK_UNORM_SHORT_565: return (Layout){2, (uint4)(11, 5, 0, 16), (uint4)(5, 6, 5, 1)};
    case CLK_UNORM_SHORT_555: return (Layout){2, (uint4)(10, 5, 0, 16), (uint4)(5, 5, 5, 1)};
    case CLK_UNORM_INT_101010: return (Layout){4, (uint4)(20, 10, 0, 30), (uint4)(10, 10, 10, 2)};
    case CLK_UNORM_INT_101010_2: return (Layout){4, (uint4)(22, 12, 2, 0), (uint4)(10, 10, 10, 2)};
    }
    const uint bits = channelBits(type);
    return (Layout){channelCount(order) * bits / 8, (uint4)(0, 1, 2, 3) * bits % 32, (uint4)bits};
}

/// The greatest value of each channel.
INLINE uint4 greatest(Layout layout, uint type) {
    return (uint4)UINT_MAX >> (32 - layout.widths) >> (isSigned(type) ? 1 : 0);
}

INLINE int3 sizeOf(Image image) {
    return (int3)(image->width, image->height, image->depth);
}

/// The runtime keeps a slice under 2^31 texels, so that only z needs 64-bit arithmetic.
INLINE global uchar* texelAddress(Image image, Layout layout, int3 at) {
    const int rowTexels = image->row_pitch >> __builtin_ctz(layout.bytes);
    return (global uchar*)image->data + at.z * image->slice_pitch + (long)(at.y * rowTexels + at.x) * layout.bytes;
}

// Memory that an application lends may be aligned to less than a whole texel.
typedef uint2 TwoWords __attribute__((aligned(4)));
typedef uint4 FourWords __attribute__((aligned(4)));
