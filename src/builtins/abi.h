// The data that the host and kernels share. This file is both C++ and OpenCL C.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef uint WeftU32;
typedef ulong WeftU64;
#else
#include <cstdint>
using WeftU32 = std::uint32_t;
using WeftU64 = std::uint64_t;
#endif

/// The start of a launch block, which is all that a kernel is given; the arguments follow it.
///
/// A launch runs as one or more parts, each a box of equal groups: that is how non-uniform groups and grids past
/// the hardware's limits are handled. Unused dimensions have size 1 and offset 0.
struct WeftLaunch {
    WeftU64 origin[3];      ///< The global id of this part's first work-item.
    WeftU64 items[3];       ///< Work-items in this part, a multiple of local_size.
    WeftU64 first_group[3]; ///< The id of this part's first group.
    WeftU64 global_size[3];
    WeftU64 global_offset[3];
    WeftU64 num_groups[3];
    WeftU32 local_size[3]; ///< Of the groups in this part.
    WeftU32 enqueued_local_size[3];
    WeftU32 work_dim;
    WeftU32 local_bytes;   ///< All the local memory of one group: the kernel's own, then its arguments'.
    WeftU64 globals;       ///< The address of the program-scope variables.
    WeftU64 printf_buffer; ///< The address of a WeftPrintfBuffer.
};

/// An image argument, as it stands in the launch block.
///
/// A texel's address is data + x * texel size + y * row_pitch + z * slice_pitch. The layer of an array, even a 1-D
/// one, is z. Unused dimensions have size 1.
struct WeftImage {
    WeftU32 channel_order; ///< A cl_channel_order.
    WeftU32 channel_type;  ///< A cl_channel_type.
    WeftU64 data;
    WeftU64 row_pitch;
    WeftU64 slice_pitch;
    WeftU32 width;
    WeftU32 height;
    WeftU32 depth; ///< Or the number of layers.
    /// Tells a device that keeps copies of the image which contents the launch sees. Zero if that is not known.
    WeftU32 version;
};

/// A sampler argument is a 32-bit word of these bits, the same as OpenCL C's CLK_ constants.
enum WeftSamplerBits {
    WEFT_NORMALIZED_COORDS = 0x1,
    WEFT_ADDRESS_NONE = 0x0,
    WEFT_ADDRESS_CLAMP_TO_EDGE = 0x2,
    WEFT_ADDRESS_CLAMP = 0x4,
    WEFT_ADDRESS_REPEAT = 0x6,
    WEFT_ADDRESS_MIRRORED_REPEAT = 0x8,
    WEFT_ADDRESS_MASK = 0xe,
    WEFT_FILTER_NEAREST = 0x10,
    WEFT_FILTER_LINEAR = 0x20,
};

/// Kernels append records after this header; the host formats them when the launch ends.
struct WeftPrintfBuffer {
    WeftU64 used;     ///< Bytes of records; the host starts it at zero.
    WeftU64 capacity; ///< Bytes available for records.
};

/// The local memory of the work-group functions. A group has up to 4096 work-items, and a sub-group at least 4.
struct WeftGroupScratch {
    WeftU64 result;
    WeftU64 sub_groups[1024];
};
