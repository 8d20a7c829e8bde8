#pragma once

#include "builtins/abi.h"
#include "core/image_format.hpp"
#include "core/memory.hpp"
#include "support/arithmetic.hpp"

#include <array>

namespace weft::core {

/// Along x, y and z. The layer of an array, even a 1-D one, is z.
using Coordinates = std::array<std::size_t, 3>;

/// Images are linear on every device, so a transfer of texels is a transfer of a box of bytes.
struct ImageShape {
    cl_mem_object_type type = 0;
    cl_image_format format = {};
    Coordinates size = {1, 1, 1};
    std::size_t rowPitch = 0;
    std::size_t slicePitch = 0;

    [[nodiscard]] bool isArray() const {
        return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    }
    [[nodiscard]] bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
    [[nodiscard]] bool hasRows() const {
        return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
    }
    [[nodiscard]] std::size_t bytes() const { return cappedProduct(slicePitch, size[2]); }
    [[nodiscard]] Extent extent(const Coordinates& region) const {
        return {region[0] * texelBytes(format), region[1], region[2]};
    }
};

class Image final : public Memory {
public:
    Image(Context& context, const ImageShape& shape, cl_mem_flags flags, void* hostPointer)
        : Memory(context, shape.type, flags, shape.bytes(), hostPointer), shape_(shape) {}
    /// A view of a buffer, or of another image.
    Image(Memory& source, const ImageShape& shape, cl_mem_flags flags)
        : Memory(source, shape.type, flags, 0, shape.bytes()), shape_(shape) {}

    [[nodiscard]] const ImageShape& shape() const { return shape_; }

    /// The box that starts at a texel.
    [[nodiscard]] Place placeAt(const Coordinates& origin) {
        const std::size_t start =
            origin[0] * texelBytes(shape_.format) + origin[1] * shape_.rowPitch + origin[2] * shape_.slicePitch;
        return {this, {start, shape_.rowPitch, shape_.slicePitch}};
    }

    /// The image as a kernel's argument, given its address on the device.
    [[nodiscard]] WeftImage argument(Address data) const {
        return {.channel_order = shape_.format.image_channel_order,
                .channel_type = shape_.format.image_channel_data_type,
                .data = data,
                .row_pitch = shape_.rowPitch,
                .slice_pitch = shape_.slicePitch,
                .width = static_cast<WeftU32>(shape_.size[0]),
                .height = static_cast<WeftU32>(shape_.size[1]),
                .depth = static_cast<WeftU32>(shape_.size[2]),
                .version = 0};
    }

private:
    ImageShape shape_;
};

} // namespace weft::core
