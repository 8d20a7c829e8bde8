#include "api/image.hpp"

#include "api/reply.hpp"
#include "core/features.hpp"
#include "support/arithmetic.hpp"

namespace weft::api {
namespace {

/// The largest image of a type; all zero if it is not an image type.
Coordinates largestImage(const Context& context, cl_mem_object_type type) {
    std::size_t maxImage2DSize = 0;
    std::size_t maxImage3DSize = 0;
    for (const Ref<Device>& device : context.devices()) {
        maxImage2DSize = std::max(maxImage2DSize, device->info().maxImage2DSize);
        maxImage3DSize = std::max(maxImage3DSize, device->info().maxImage3DSize);
    }
    switch (type) {
    case CL_MEM_OBJECT_IMAGE1D: return {maxImage2DSize, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {maxImageBufferTexels, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {maxImage2DSize, 1, maxImageLayers};
    case CL_MEM_OBJECT_IMAGE2D: return {maxImage2DSize, maxImage2DSize, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {maxImage2DSize, maxImage2DSize, maxImageLayers};
    case CL_MEM_OBJECT_IMAGE3D: return {maxImage3DSize, maxImage3DSize, maxImage3DSize};
    default: return {};
    }
}

/// The shape of an image with no padding.
ImageShape readShape(const Context& context, const cl_image_format* format, const cl_image_desc* description) {
    requirePointer(format, "image_format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    require(texelBytes(*format) != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the order {:#x} and the type {:#x} are not an image format", format->image_channel_order,
            format->image_channel_data_type);
    requirePointer(description, "image_desc", CL_INVALID_IMAGE_DESCRIPTOR);
    ImageShape shape{.type = description->image_type, .format = *format};
    const Coordinates largest = largestImage(context, shape.type);
    require(largest[0] != 0, CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is not an image type", shape.type);
    require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
            "num_mip_levels and num_samples must be zero");

    shape.size[0] = description->image_width;
    if (shape.hasRows())
        shape.size[1] = description->image_height;
    if (shape.hasSlices())
        shape.size[2] = shape.isArray() ? description->image_array_size : description->image_depth;
    for (std::size_t axis = 0; axis < 3; ++axis)
        require(shape.size[axis] != 0 && shape.size[axis] <= largest[axis], CL_INVALID_IMAGE_SIZE,
                "the image's {} is {}, not from 1 to {}",
                std::array{"width", "height", shape.isArray() ? "array size" : "depth"}[axis], shape.size[axis],
                largest[axis]);
    shape.rowPitch = shape.size[0] * texelBytes(*format);
    shape.slicePitch = shape.rowPitch * shape.size[1];
    return shape;
}

/// The same image as the application lays it out, in its own memory or in a buffer.
ImageShape withPitches(ImageShape shape, const cl_image_desc& description, cl_int code) {
    if (const std::size_t pitch = description.image_row_pitch; pitch != 0) {
        require(pitch >= shape.rowPitch && pitch % texelBytes(shape.format) == 0, code,
                "the row pitch {} is not {} or more whole texels", pitch, shape.size[0]);
        shape.rowPitch = pitch;
        shape.slicePitch = cappedProduct(pitch, shape.size[1]);
        require(shape.slicePitch / texelBytes(shape.format) <= maxSliceTexels, CL_INVALID_IMAGE_SIZE,
                "with the row pitch {}, a slice spans more than {} texels", pitch, maxSliceTexels);
    }
    if (const std::size_t pitch = description.image_slice_pitch; pitch != 0 && shape.hasSlices()) {
        require(pitch >= shape.slicePitch && pitch % shape.rowPitch == 0, code,
                "the slice pitch {} is not {} or more whole rows", pitch, shape.size[1]);
        shape.slicePitch = pitch;
    }
    return shape;
}

cl_channel_order withoutSrgb(cl_channel_order order) {
    switch (order) {
    case CL_sRGBA: return CL_RGBA;
    case CL_sBGRA: return CL_BGRA;
    case CL_DEPTH: return CL_R;
    default: return order;
    }
}

ImageShape shapeOfView(Memory& source, const ImageShape& packed, const cl_image_desc& description) {
    if (source.isBuffer()) {
        require(packed.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || packed.type == CL_MEM_OBJECT_IMAGE2D,
                CL_INVALID_IMAGE_DESCRIPTOR, "only 1-D buffer images and 2-D images can be made from a buffer");
        const ImageShape shape =
            packed.hasRows() ? withPitches(packed, description, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) : packed;
        require(shape.bytes() <= source.bytes(), CL_INVALID_IMAGE_SIZE,
                "the image takes {} bytes, and its buffer has {}", shape.bytes(), source.bytes());
        require(addressOf(source.hostPointer()) % texelBytes(shape.format) == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "the buffer's host pointer is not aligned to a texel");
        return shape;
    }
    ImageShape shape = asImage(source).shape();
    require(packed.type == CL_MEM_OBJECT_IMAGE2D && shape.type == packed.type && shape.size == packed.size &&
                (description.image_row_pitch == 0 || description.image_row_pitch == shape.rowPitch),
            CL_INVALID_IMAGE_DESCRIPTOR, "an image made from another must be 2-D, and have its size and pitch");
    require(shape.format.image_channel_data_type == packed.format.image_channel_data_type &&
                withoutSrgb(shape.format.image_channel_order) == withoutSrgb(packed.format.image_channel_order),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not suit the image that this one is made from");
    shape.format = packed.format;
    return shape;
}

void checkSupported(const ImageShape& shape) {
    require(supported(shape.format, shape.type), CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "the order {:#x} with the type {:#x} is not supported for such an image", shape.format.image_channel_order,
            shape.format.image_channel_data_type);
}

/// The older entry points have no descriptor, and blame a bad pitch on the size: `badPitch` is the code for that.
cl_mem createImage(cl_context contextHandle, const cl_mem_properties* properties, cl_mem_flags flags,
                   const cl_image_format* format, const cl_image_desc* description, void* hostPointer,
                   cl_int badPitch = CL_INVALID_IMAGE_DESCRIPTOR) {
    auto& context = as<Context>(contextHandle);
    auto list =
        readProperties(properties, CL_INVALID_PROPERTY, [](cl_mem_properties, cl_mem_properties) { return false; });
    checkMemoryFlags(flags);
    const ImageShape packed = readShape(context, format, description);

    Ref<Image> image;
    if (description->mem_object || packed.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        auto& source = within<Memory>(context, description->mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
        const cl_mem_flags inherited = viewFlags(source, flags);
        checkCreationFlags(flags, hostPointer);
        checkSupported(packed);
        image = make<Image>(source, shapeOfView(source, packed, *description), inherited);
    } else {
        checkCreationFlags(flags, hostPointer);
        require(hostPointer ||
                    (description->image_row_pitch == 0 && (description->image_slice_pitch == 0 || !packed.hasSlices())),
                badPitch, "a pitch is given without host_ptr");
        const ImageShape given = withPitches(packed, *description, badPitch);
        const ImageShape& shape = (flags & CL_MEM_USE_HOST_PTR) ? given : packed;
        checkSupported(shape);
        require(shape.bytes() <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "the image takes {} bytes, and the limit is {}", shape.bytes(), context.maxAllocationBytes());
        image = make<Image>(context, shape, flags == 0 ? CL_MEM_READ_WRITE : flags, hostPointer);
        if (flags & CL_MEM_COPY_HOST_PTR)
            image->initialize(image->placeAt({}).layout, {addressOf(hostPointer), given.rowPitch, given.slicePitch},
                              shape.extent(shape.size));
    }
    image->setProperties(std::move(list));
    return publish(image);
}

cl_image_desc describe(cl_mem_object_type type, const Coordinates& size, std::size_t rowPitch, std::size_t slicePitch) {
    cl_image_desc description{};
    description.image_type = type;
    description.image_width = size[0];
    description.image_height = size[1];
    description.image_depth = size[2];
    description.image_row_pitch = rowPitch;
    description.image_slice_pitch = slicePitch;
    return description;
}

void answer(const Image& image, const Reply& reply) {
    const ImageShape& shape = image.shape();
    const Memory* source = image.parent();
    switch (reply.query()) {
    case CL_IMAGE_FORMAT: return reply.as<cl_image_format>(shape.format);
    case CL_IMAGE_ELEMENT_SIZE: return reply.as<size_t>(texelBytes(shape.format));
    case CL_IMAGE_ROW_PITCH: return reply.as<size_t>(shape.rowPitch);
    case CL_IMAGE_SLICE_PITCH: return reply.as<size_t>(shape.hasSlices() ? shape.slicePitch : 0);
    case CL_IMAGE_WIDTH: return reply.as<size_t>(shape.size[0]);
    case CL_IMAGE_HEIGHT: return reply.as<size_t>(shape.hasRows() ? shape.size[1] : 0);
    case CL_IMAGE_DEPTH: return reply.as<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply.as<size_t>(shape.isArray() ? shape.size[2] : 0);
    case CL_IMAGE_BUFFER: return reply.as<cl_mem>(source && source->isBuffer() ? source->handle() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply.as<cl_uint>(0);
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* status) {
    return guard(context, status,
                 [&] { return createImage(context, nullptr, flags, format, description, hostPointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* hostPointer,
                                   cl_int* status) {
    return guard(context, status,
                 [&] { return createImage(context, properties, flags, format, description, hostPointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* status) {
    return guard(context, status, [&] {
        const cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE2D, {width, height, 1}, rowPitch, 0);
        return createImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE);
    });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* status) {
    return guard(context, status, [&] {
        as<Context>(context);
        require(depth > 1, CL_INVALID_IMAGE_SIZE, "the depth is {}, and must be more than 1", depth);
        const cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE3D, {width, height, depth}, rowPitch, slicePitch);
        return createImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE);
    });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(asImage(as<Memory>(handle)), {query, capacity, value, size}); });
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format* formats, cl_uint* count) {
    return guard(handle, [&] {
        const auto& context = as<Context>(handle);
        checkMemoryFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
        require(largestImage(context, type)[0] != 0, CL_INVALID_VALUE, "{:#x} is not an image type", type);
        require(!formats || capacity != 0, CL_INVALID_VALUE, "num_entries is zero");
        const auto found = supportedFormats(type);
        if (formats)
            std::copy_n(found.begin(), std::min<std::size_t>(found.size(), capacity), formats);
        if (count)
            *count = found.size();
    });
}

} // extern "C"

} // namespace weft::api
