// The image functions: each only sorts its coordinates and passes on the image's format.
#include "extracted.h"
#include "image/access.h"

// For each shape of image: its dimensions, and from a coordinate `c`, the position and the layer.
#define DIMENSIONS_line 1
#define DIMENSIONS_lines 1
#define DIMENSIONS_plane 2
#define DIMENSIONS_planes 2
#define DIMENSIONS_volume 3
#define POSITION_line(T) (T##3)(c, 0, 0)
#define POSITION_lines(T) (T##3)(c.x, 0, 0)
#define POSITION_plane(T) (T##3)(c, 0)
#define POSITION_planes(T) (T##3)(c.xy, 0)
#define POSITION_volume(T) c.xyz
#define LAYER_line 0
#define LAYER_lines nearestLayer(image, c.y)
#define LAYER_plane 0
#define LAYER_planes nearestLayer(image, c.z)
#define LAYER_volume 0

INLINE BUILTIN int nearestLayer(Image image, int layer) {
    return __builtin_elementwise_min(__builtin_elementwise_max(layer, 0), (int)image->depth - 1);
}

INLINE BUILTIN int nearestLayer(Image image, float layer) {
    return __builtin_elementwise_roundeven(fmin(fmax(layer, 0.0f), (float)(image->depth - 1)));
}

// For each suffix and kind of pixel, colour or depth: its type, its worker, and the conversions from and to the
// worker's.
#define PIXEL_f float4, real, (float4), (float4)
#define PIXEL_h half4, real, convert_half4, convert_float4
#define PIXEL_i int4, integer, as_int4, as_uint4
#define PIXEL_ui uint4, integer, (uint4), (uint4)
#define PIXEL_depth float, real, firstChannel, (float4)

INLINE float firstChannel(float4 color) {
    return color.x;
}

#define FORMAT image, image->channel_order, image->channel_type

#define READ(name, Type, shape, n, Pixel, worker, fromWorker, toWorker)                                                \
    BUILTIN Pixel name(Type handle, int##n c) {                                                                        \
        Image image = __weft_unwrap(handle);                                                                           \
        return fromWorker(__weft_read_##worker(FORMAT, WEFT_ADDRESS_NONE, DIMENSIONS_##shape, POSITION_##shape(int),   \
                                               LAYER_##shape));                                                        \
    }

#define SAMPLE(name, Type, shape, n, Pixel, worker, fromWorker, toWorker)                                              \
    BUILTIN Pixel name(Type handle, sampler_t sampler, int##n c) {                                                     \
        Image image = __weft_unwrap(handle);                                                                           \
        return fromWorker(__weft_read_##worker(FORMAT, __weft_unwrap(sampler), DIMENSIONS_##shape,                     \
                                               POSITION_##shape(int), LAYER_##shape));                                 \
    }                                                                                                                  \
    BUILTIN Pixel name(Type handle, sampler_t sampler, float##n c) {                                                   \
        Image image = __weft_unwrap(handle);                                                                           \
        return fromWorker(__weft_sample_##worker(FORMAT, __weft_unwrap(sampler), DIMENSIONS_##shape,                   \
                                                 POSITION_##shape(float), LAYER_##shape));                             \
    }

#define WRITE(name, Type, shape, n, Pixel, worker, fromWorker, toWorker)                                               \
    BUILTIN void name(Type handle, int##n c, Pixel color) {                                                            \
        Image image = __weft_unwrap(handle);                                                                           \
        __weft_write_##worker(FORMAT, POSITION_##shape(int) + (int3)(0, 0, LAYER_##shape), toWorker(color));           \
    }

#define APPLY(F, ...) F(__VA_ARGS__)
#define COLORS(F, verb, ...)                                                                                           \
    APPLY(F, verb##_imagef, __VA_ARGS__, PIXEL_f)                                                                      \
    APPLY(F, verb##_imageh, __VA_ARGS__, PIXEL_h)                                                                      \
    APPLY(F, verb##_imagei, __VA_ARGS__, PIXEL_i) APPLY(F, verb##_imageui, __VA_ARGS__, PIXEL_ui)
#define DEPTHS(F, verb, ...) APPLY(F, verb##_imagef, __VA_ARGS__, PIXEL_depth)

#define QUERY(Type, Result, name, value)                                                                               \
    BUILTIN Result get_image_##name(Type handle) {                                                                     \
        Image image = __weft_unwrap(handle);                                                                           \
        return value;                                                                                                  \
    }

#define QUERIES_line(Type)                                                                                             \
    WEFT_PURE BUILTIN Image __weft_unwrap(Type handle);                                                                \
    QUERY(Type, int, channel_order, image->channel_order)                                                              \
    QUERY(Type, int, channel_data_type, image->channel_type)                                                           \
    QUERY(Type, int, width, image->width)
#define QUERIES_lines(Type) QUERIES_line(Type) QUERY(Type, size_t, array_size, image->depth)
#define QUERIES_plane(Type)                                                                                            \
    QUERIES_line(Type) QUERY(Type, int, height, image->height)                                                         \
        QUERY(Type, int2, dim, ((int2)(image->width, image->height)))
#define QUERIES_planes(Type) QUERIES_plane(Type) QUERY(Type, size_t, array_size, image->depth)
#define QUERIES_volume(Type)                                                                                           \
    QUERIES_line(Type) QUERY(Type, int, height, image->height) QUERY(Type, int, depth, image->depth)                   \
        QUERY(Type, int4, dim, ((int4)(image->width, image->height, image->depth, 0)))

/// `n` is the width of the image's coordinates.
#define UNSAMPLED(Type, shape, n, PIXELS)                                                                              \
    QUERIES_##shape(read_only Type) QUERIES_##shape(write_only Type) QUERIES_##shape(read_write Type)                  \
        PIXELS(READ, read, read_only Type, shape, n) PIXELS(READ, read, read_write Type, shape, n)                     \
            PIXELS(WRITE, write, write_only Type, shape, n) PIXELS(WRITE, write, read_write Type, shape, n)
#define SAMPLED(Type, shape, n, PIXELS) UNSAMPLED(Type, shape, n, PIXELS) PIXELS(SAMPLE, read, read_only Type, shape, n)

UNSAMPLED(image1d_buffer_t, line, , COLORS)
SAMPLED(image1d_t, line, , COLORS)
SAMPLED(image1d_array_t, lines, 2, COLORS)
SAMPLED(image2d_t, plane, 2, COLORS)
SAMPLED(image2d_depth_t, plane, 2, DEPTHS)
SAMPLED(image2d_array_t, planes, 4, COLORS)
SAMPLED(image2d_array_depth_t, planes, 4, DEPTHS)
SAMPLED(image3d_t, volume, 4, COLORS)
