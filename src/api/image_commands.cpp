#include "api/commands.hpp"
#include "api/image.hpp"
#include "core/memory_actions.hpp"
#include "support/arithmetic.hpp"

namespace weft::api {
namespace {

Image& imageFor(const Enqueue& enqueue, cl_mem handle) {
    return asImage(within<Memory>(enqueue.context(), handle));
}

/// A box of texels, checked against its image.
struct Box {
    Box(Image& image, const std::size_t* origin, const std::size_t* region) {
        requirePointer(origin, "origin");
        requirePointer(region, "region");
        const ImageShape& shape = image.shape();
        // The API counts a 1-D array's layers as rows. Transfers keep that view, so that it copies to a 2-D image.
        const bool layersAreRows = shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        const Coordinates size = layersAreRows ? Coordinates{shape.size[0], shape.size[2], 1} : shape.size;
        for (std::size_t axis = 0; axis < 3; ++axis)
            require(region[axis] != 0 && cappedSum(origin[axis], region[axis]) <= size[axis], CL_INVALID_VALUE,
                    "origin[{0}] is {1} and region[{0}] is {2}, but the image's size that way is {3}", axis,
                    origin[axis], region[axis], size[axis]);
        place = image.placeAt(layersAreRows ? Coordinates{origin[0], 0, origin[1]}
                                            : Coordinates{origin[0], origin[1], origin[2]});
        if (layersAreRows)
            place.layout.rowPitch = shape.slicePitch;
        extent = shape.extent({region[0], region[1], region[2]});
    }

    /// The same box with no padding, from `address`.
    [[nodiscard]] Layout packed(Address address) const { return {address, extent.bytes, extent.bytes * extent.rows}; }

    Place place;
    Extent extent;
};

Place hostSide(const Image& image, const Extent& extent, const void* pointer, std::size_t rowPitch,
               std::size_t slicePitch) {
    if (rowPitch == 0)
        rowPitch = extent.bytes;
    require(rowPitch >= extent.bytes, CL_INVALID_VALUE, "the row pitch {} is less than a row's {} bytes", rowPitch,
            extent.bytes);
    require(slicePitch == 0 || image.shape().hasSlices(), CL_INVALID_VALUE,
            "the slice pitch must be zero for a 1-D or 2-D image");
    const bool layersAreRows = image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const std::size_t sliceBytes = cappedProduct(rowPitch, layersAreRows ? 1 : extent.rows);
    if (slicePitch == 0)
        slicePitch = sliceBytes;
    require(slicePitch >= sliceBytes, CL_INVALID_VALUE, "the slice pitch {} is less than a slice's {} bytes",
            slicePitch, sliceBytes);
    return onHost(pointer, {0, layersAreRows ? slicePitch : rowPitch, slicePitch});
}

Place bufferSide(const Enqueue& enqueue, const Box& box, cl_mem handle, std::size_t offset) {
    Memory& buffer = asBuffer(enqueue.context(), handle);
    const Memory& image = *box.place.memory;
    require(image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer, CL_INVALID_MEM_OBJECT,
            "the image is made from that very buffer");
    rangeIn(buffer, offset, box.extent.volume());
    return {&buffer, box.packed(offset)};
}

} // namespace

void copyImage(const Enqueue& enqueue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
               const size_t* targetOrigin, const size_t* region) {
    Image& source = imageFor(enqueue, sourceHandle);
    Image& target = imageFor(enqueue, targetHandle);
    const cl_image_format& a = source.shape().format;
    const cl_image_format& b = target.shape().format;
    require(a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH, "the images' formats differ");
    const auto [from, extent] = Box(source, sourceOrigin, region);
    enqueueCopy(enqueue, CL_COMMAND_COPY_IMAGE, Box(target, targetOrigin, region).place, from, extent);
}

void copyImageToBuffer(const Enqueue& enqueue, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                       size_t offset) {
    const Box box(imageFor(enqueue, image), origin, region);
    enqueueCopy(enqueue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, bufferSide(enqueue, box, buffer, offset), box.place,
                box.extent);
}

void copyBufferToImage(const Enqueue& enqueue, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                       const size_t* region) {
    const Box box(imageFor(enqueue, image), origin, region);
    enqueueCopy(enqueue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, box.place, bufferSide(enqueue, box, buffer, offset),
                box.extent);
}

void fillImage(const Enqueue& enqueue, cl_mem handle, const void* color, const size_t* origin, const size_t* region) {
    Image& image = imageFor(enqueue, handle);
    requirePointer(color, "fill_color");
    const auto [to, extent] = Box(image, origin, region);
    const auto texel = packTexel(image.shape().format, color);
    enqueue.submit<FillAction>(CL_COMMAND_FILL_IMAGE, enqueue.device(), to, extent,
                               std::span(texel).first(texelBytes(image.shape().format)));
}

extern "C" {

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        Image& image = imageFor(enqueue, handle);
        const auto [from, extent] = Box(image, origin, region);
        enqueueCopy(enqueue, CL_COMMAND_READ_IMAGE, hostSide(image, extent, pointer, rowPitch, slicePitch), from,
                    extent);
    });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        Image& image = imageFor(enqueue, handle);
        const auto [to, extent] = Box(image, origin, region);
        enqueueCopy(enqueue, CL_COMMAND_WRITE_IMAGE, to, hostSide(image, extent, pointer, rowPitch, slicePitch),
                    extent);
    });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
                          const size_t* targetOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
    return guard(queue, [&] {
        copyImage(Enqueue(queue, waitCount, waitList, event), sourceHandle, targetHandle, sourceOrigin, targetOrigin,
                  region);
    });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
    return guard(queue, [&] {
        copyImageToBuffer(Enqueue(queue, waitCount, waitList, event), image, buffer, origin, region, offset);
    });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        copyBufferToImage(Enqueue(queue, waitCount, waitList, event), buffer, image, offset, origin, region);
    });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] { fillImage(Enqueue(queue, waitCount, waitList, event), handle, color, origin, region); });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* status) {
    return guard(queue, status, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        Image& image = imageFor(enqueue, handle);
        const ImageShape& shape = image.shape();
        const auto [place, extent] = Box(image, origin, region);
        requirePointer(rowPitch, "image_row_pitch");
        if (shape.hasSlices())
            requirePointer(slicePitch, "image_slice_pitch");
        *rowPitch = shape.rowPitch;
        if (slicePitch)
            *slicePitch = shape.hasSlices() ? shape.slicePitch : 0;
        return enqueueMap(enqueue, CL_COMMAND_MAP_IMAGE, flags, place, extent);
    });
}

} // extern "C"

} // namespace weft::api
