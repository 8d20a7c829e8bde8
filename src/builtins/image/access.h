// The few functions that do all reading and writing of images. They are inlined late, when launch facts have made
// the format and the sampler constant, so that their cases fold away.
#pragma once

#include "numeric/overloads.h"

#define LATE __attribute__((noinline))

typedef constant struct WeftImage* Image;

// A GPU's texture units, which give the channels in stored order.
WEFT_PURE ulong __weft_texture(Image image, uint sampler);
WEFT_PURE float4 __weft_filter_plane(ulong texture, float x, float y);
WEFT_PURE float4 __weft_filter_volume(ulong texture, float x, float y, float z);

// Coordinates have x, y and z in place. Beyond `dimensions` they are zero, or an array's layer in z.
// Integer texels travel as their bits, whether signed or not.
LATE float4 __weft_sample_real(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at, int layer);
LATE uint4 __weft_sample_integer(Image image, uint order, uint type, uint sampler, uint dimensions, float3 at,
                                 int layer);
LATE float4 __weft_read_real(Image image, uint order, uint type, uint sampler, uint dimensions, int3 at, int layer);
LATE uint4 __weft_read_integer(Image image, uint order, uint type, uint sampler, uint dimensions, int3 at, int layer);
LATE void __weft_write_real(Image image, uint order, uint type, int3 at, float4 color);
LATE void __weft_write_integer(Image image, uint order, uint type, int3 at, uint4 color);
