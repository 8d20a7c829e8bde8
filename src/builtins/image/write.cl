// Encoding and storing texels. A write outside the image, which the specification leaves undefined, is dropped.
#include "image/format.h"

INLINE uint4 fromRgba(uint4 c, uint order) {
    switch (order) {
    case CLK_A: return c.wwww;
    case CLK_RA: return c.xwww;
    case CLK_BGRA:
    case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.wxyz;
    case CLK_ABGR: return c.wzyx;
    default: return c;
    }
}

INLINE void storeTexel(Image image, uint order, uint type, int3 at, uint4 color) {
    const Layout layout = layoutOf(order, type);
    const uint4 fields = fromRgba(color, order);
    const uint4 placed = (fields & (uint4)UINT_MAX >> (32 - layout.widths)) << layout.shifts;
    const uint2 pairs = placed.even | placed.odd;
    const uint4 words = layout.widths.x == 32   ? placed
                        : layout.widths.x == 16 ? pairs.xyxy
                                                : (uint4)(pairs.x | pairs.y);
    const int3 within = as_uint3(at) < as_uint3(sizeOf(image));
    if ((within.x & within.y & within.z) == 0)
        return;
    global uchar* address = texelAddress(image, layout, at);
    switch (layout.bytes) {
    case 1: *address = words.x; break;
    case 2: *(global ushort*)address = words.x; break;
    case 4: *(global uint*)address = words.x; break;
    case 8: *(global TwoWords*)address = words.xy; break;
    default: *(global FourWords*)address = words; break;
    }
}

/// c^(1/2.4) is q^(5/3) with q the fourth root of c; the polynomial has an error of 2^-16.5.
INLINE float toSrgb(float c) {
    const float q = __builtin_elementwise_sqrt(__builtin_elementwise_sqrt(c));
    const float power =
        POLYNOMIAL(q, -0.00609449437f, 0.154784352f, 1.18428683f, -0.535633147f, 0.263362944f, -0.0607065f);
    return c < 0.0031308f ? 12.92f * c : c >= 1 ? 1 : 1.055f * power - 0.055f;
}

INLINE uint4 fromReal(float4 color, uint order, uint type) {
    if (type == CLK_FLOAT)
        return as_uint4(color);
    if (type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_ushort4(__builtin_convertvector(color, half4)), uint4);
    if (isSrgb(order))
        color = (float4)(toSrgb(color.x), toSrgb(color.y), toSrgb(color.z), color.w);
    const float4 high = __builtin_convertvector(greatest(layoutOf(order, type), type), float4);
    const float4 low = isSigned(type) ? -high - 1 : 0;
    if (isSigned(type))
        color = color == color ? color : 0;
    color *= high;
    color = color > low ? color : low;
    color = color < high ? color : high;
    return as_uint4(__builtin_convertvector(__builtin_elementwise_roundeven(color), int4));
}

void __weft_write_real(Image image, uint order, uint type, int3 at, float4 color) {
    storeTexel(image, order, type, at, fromReal(color, order, type));
}

void __weft_write_integer(Image image, uint order, uint type, int3 at, uint4 color) {
    const uint4 high = greatest(layoutOf(order, type), type);
    const int4 clamped =
        __builtin_elementwise_min(__builtin_elementwise_max(as_int4(color), as_int4(~high)), as_int4(high));
    storeTexel(image, order, type, at, isSigned(type) ? as_uint4(clamped) : __builtin_elementwise_min(color, high));
}
