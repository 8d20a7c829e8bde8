#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <span>

namespace weft::core {

/// The size of a texel; zero if the specification has no such format.
std::size_t texelBytes(const cl_image_format& format);

/// Whether kernels can read and write images of this format and type.
bool supported(const cl_image_format& format, cl_mem_object_type type);
std::span<const cl_image_format> supportedFormats(cl_mem_object_type type);

/// The texel, in its first texelBytes(), for the four floats or integers of clEnqueueFillImage.
std::array<std::byte, 16> packTexel(const cl_image_format& format, const void* color);

} // namespace weft::core
