// Addressing, filtering and decoding, as "Image Addressing and Filtering" in the specification gives them.
#include "image/format.h"

INLINE uint4 loadWords(const global uchar* address, uint bytes) {
    switch (bytes) {
    case 1: return (uint4)(*address, 0, 0, 0);
    case 2: return (uint4)(*(const global ushort*)address, 0, 0, 0);
    case 4: return (uint4)(*(const global uint*)address, 0, 0, 0);
    case 8: return (uint4)(*(const global TwoWords*)address, 0, 0);
    default: return *(const global FourWords*)address;
    }
}

/// The texel's fields, extended to 32 bits. Outside the image they are zero, which decodes to the border colour; so
/// a read that the specification leaves undefined is harmless too.
INLINE uint4 loadFields(Image image, uint order, uint type, int3 at, bool inside) {
    const Layout layout = layoutOf(order, type);
    uint4 words = 0;
    if (inside)
        words = loadWords(texelAddress(image, layout, at), layout.bytes);
    words = layout.widths.x == 32 ? words : layout.widths.x == 16 ? words.xxyy : words.xxxx;
    const uint4 top = words << (32 - layout.widths - layout.shifts);
    return isSigned(type) ? as_uint4(as_int4(top) >> as_int4(32 - layout.widths)) : top >> (32 - layout.widths);
}

/// ((c + 0.055) / 1.055)^2.4 is t^2 * s^0.8 with s = sqrt(t); the polynomial has a relative error of 2^-19.5.
INLINE float fromSrgb(float c) {
    const float t = (c + 0.055f) * (1 / 1.055f);
    const float s = __builtin_elementwise_sqrt(t);
    const float power = POLYNOMIAL(s, 0.0282989461f, 1.42636836f, -1.2482208f, 1.93243468f, -2.2037859f, 1.62990928f,
                                   -0.693423748f, 0.128419235f);
    return c <= 0.04045f ? c * (1 / 12.92f) : c == 1 ? 1 : t * t * power;
}

/// Multiplying by the reciprocal is within the 1.5 ulp allowed, and exact at both ends.
INLINE float4 toReal(uint4 fields, uint order, uint type) {
    if (type == CLK_FLOAT)
        return as_float4(fields);
    if (type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_half4(__builtin_convertvector(fields, ushort4)), float4);
    const float4 scale = 1 / __builtin_convertvector(greatest(layoutOf(order, type), type), float4);
    // A GPU converts integers slowly. Set into the bits of 2^23, a field gives the same product in one step.
    const float4 value = __weft_on_gpu() && !isSigned(type)
                             ? __builtin_elementwise_fma(as_float4(fields | as_uint(0x1p23f)), scale, -0x1p23f * scale)
                             : __builtin_convertvector(as_int4(fields), float4) * scale;
    if (isSrgb(order))
        return (float4)(fromSrgb(value.x), fromSrgb(value.y), fromSrgb(value.z), value.w);
    return isSigned(type) ? (value < -1 ? -1 : value) : value;
}

/// From stored order to RGBA. `one` has the bits of an opaque alpha.
INLINE uint4 toRgba(uint4 c, uint order, uint one) {
    switch (order) {
    case CLK_R:
    case CLK_DEPTH: return (uint4)(c.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, c.x);
    case CLK_RG: return (uint4)(c.xy, 0, one);
    case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
    case CLK_RGB: return (uint4)(c.xyz, one);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    case CLK_BGRA:
    case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    default: return c;
    }
}

INLINE float4 realToRgba(float4 channels, uint order) {
    return as_float4(toRgba(as_uint4(channels), order, as_uint(1.0f)));
}

INLINE bool isWithin(uint dimensions, int3 at, int3 size) {
    const int3 within = as_uint3(at) < as_uint3(size);
    return (within.x != 0) & (dimensions < 2 | within.y != 0) & (dimensions < 3 | within.z != 0);
}

INLINE int3 inLayer(uint dimensions, int3 at, int layer) {
    return (int3)(at.x, dimensions < 2 ? 0 : at.y, dimensions < 3 ? layer : at.z);
}

/// Applies the addressing mode to a texel's indices, which for a repeating mode are at most one step outside.
INLINE uint4 fetch(Image image, uint order, uint type, uint sampler, uint dimensions, int3 at, int layer) {
    const uint mode = sampler & WEFT_ADDRESS_MASK;
    const int3 size = sizeOf(image);
    const bool hasBorder = mode == WEFT_ADDRESS_NONE || mode == WEFT_ADDRESS_CLAMP;
    if (mode == WEFT_ADDRESS_REPEAT)
        at = at < 0 ? size - 1 : at >= size ? 0 : at;
    else if (!hasBorder)
        at = __builtin_elementwise_min(__builtin_elementwise_max(at, (int3)0), size - 1);
    return loadFields(image, order, type, inLayer(dimensions, at, layer), !hasBorder | isWithin(dimensions, at, size));
}

/// Coordinates in texels, less `shift`, and small enough to convert to int even if they were infinite or NaN.
INLINE float3 toTexels(Image image, uint sampler, float3 at, float shift) {
    const uint mode = sampler & WEFT_ADDRESS_MASK;
    const float3 size = __builtin_convertvector(sizeOf(image), float3);
    if (mode == WEFT_ADDRESS_REPEAT)
        at -= __builtin_elementwise_floor(at);
    else if (mode == WEFT_ADDRESS_MIRRORED_REPEAT)
        at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_roundeven(0.5f * at));
    if ((sampler & WEFT_NORMALIZED_COORDS) != 0)
        at *= size;
    at -= shift;
    at = at > -2 ? at : -2;
    return at < size ? at : size;
}

INLINE uint4 fetchNearest(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at, int layer) {
    const int3 texel = __builtin_convertvector(__builtin_elementwise_floor(toTexels(image, sampler, at, 0)), int3);
    return fetch(image, order, type, sampler, dimensions, texel, layer);
}

/// `interior` says that all the corners lie within the image.
INLINE float4 blendCorners(Image image, uint order, uint type, uint sampler, uint dimensions, int3 first,
                           float3 fraction, int layer, bool interior) {
#pragma OPENCL FP_CONTRACT ON
    float4 sum = -0.0f;
#pragma unroll
    for (int corner = 0; corner < 1 << dimensions; ++corner) {
        const int3 step = (int3)corner >> (int3)(0, 1, 2) & 1;
        const float3 weights = step != 0 ? fraction : 1 - fraction;
        const float weight = weights.x * (dimensions < 2 ? 1 : weights.y) * (dimensions < 3 ? 1 : weights.z);
        const uint4 fields = interior ? loadFields(image, order, type, inLayer(dimensions, first + step, layer), true)
                                      : fetch(image, order, type, sampler, dimensions, first + step, layer);
        sum += weight * toReal(fields, order, type);
    }
    return sum;
}

/// The cases in which they are within the bounds of Khronos's tests.
INLINE bool suitsTextureUnits(Image image, uint order, uint type, uint sampler, uint dimensions) {
    if (dimensions < 2 || isSrgb(order))
        return false;
    if (dimensions == 3)
        return type == CLK_UNORM_INT8 || (type == CLK_FLOAT && (sampler & WEFT_ADDRESS_MASK) < WEFT_ADDRESS_REPEAT);
    return image->depth == 1 && (type == CLK_UNORM_INT8 || type == CLK_UNORM_INT16 || type == CLK_SNORM_INT16 ||
                                 type == CLK_HALF_FLOAT || type == CLK_FLOAT);
}

INLINE float4 filterLinear(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at, int layer) {
    if (__weft_on_gpu() && suitsTextureUnits(image, order, type, sampler, dimensions)) {
        // The hardware takes NaN for 0, which is inside.
        if ((sampler & WEFT_ADDRESS_MASK) == WEFT_ADDRESS_NONE)
            at = at > -2 ? at : -2;
        const ulong texture = __weft_texture(image, sampler);
        return dimensions == 2 ? __weft_filter_plane(texture, at.x, at.y)
                               : __weft_filter_volume(texture, at.x, at.y, at.z);
    }
    at = toTexels(image, sampler, at, 0.5f);
    const float3 below = __builtin_elementwise_floor(at);
    const int3 first = __builtin_convertvector(below, int3);
    // On a GPU, addressing the corners costs more than loading them, and few warps are at an edge.
    if (__weft_on_gpu() && isWithin(dimensions, first, sizeOf(image) - 1))
        return blendCorners(image, order, type, sampler, dimensions, first, at - below, layer, true);
    return blendCorners(image, order, type, sampler, dimensions, first, at - below, layer, false);
}

float4 __weft_sample_real(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at, int layer) {
    return realToRgba((sampler & WEFT_FILTER_LINEAR) != 0
                          ? filterLinear(image, order, type, sampler, dimensions, at, layer)
                          : toReal(fetchNearest(image, order, type, sampler, dimensions, at, layer), order, type),
                      order);
}

uint4 __weft_sample_integer(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at, int layer) {
    return toRgba(fetchNearest(image, order, type, sampler, dimensions, at, layer), order, 1);
}

float4 __weft_read_real(Image image, uint order, uint type, uint sampler, uint dimensions, int3 at, int layer) {
    return realToRgba(toReal(fetch(image, order, type, sampler, dimensions, at, layer), order, type), order);
}

uint4 __weft_read_integer(Image image, uint order, uint type, uint sampler, uint dimensions, int3 at, int layer) {
    return toRgba(fetch(image, order, type, sampler, dimensions, at, layer), order, 1);
}
