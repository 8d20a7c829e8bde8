#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::compiler {

/// What stands in the launch block for an argument.
enum class ArgumentKind : std::uint8_t {
    Value,   ///< Its bytes.
    Buffer,  ///< A 64-bit device address, for a global or constant pointer, or a pipe.
    Local,   ///< A 32-bit offset into the group's local memory, a multiple of 128.
    Image,   ///< A WeftImage.
    Sampler, ///< A 32-bit word of WeftSamplerBits.
};

struct ArgumentInfo {
    ArgumentKind kind = ArgumentKind::Value;
    /// Where it stands in the launch block: a multiple of 4 and of its alignment. Gaps between arguments are zero.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    /// False only if the kernel surely never writes to this buffer or image.
    bool written = true;
    /// For an image, the type of memory object that it takes.
    cl_mem_object_type imageType = 0;
    /// Whether this value is a queue_t, which is the queue's handle.
    bool isQueue = false;

    std::string name;
    std::string typeName;
    cl_kernel_arg_address_qualifier addressQualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    cl_kernel_arg_access_qualifier accessQualifier = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier typeQualifier = CL_KERNEL_ARG_TYPE_NONE;

    [[nodiscard]] bool isPipe() const { return (typeQualifier & CL_KERNEL_ARG_TYPE_PIPE) != 0; }
};

/// What a kernel may ask for with intel_reqd_sub_group_size, on every device.
inline constexpr std::array<std::size_t, 4> subGroupSizes = {4, 8, 16, 32};

/// What the runtime needs to know about a kernel. None of it depends on the variant.
struct KernelInfo {
    std::string name;
    std::string attributes; ///< As CL_KERNEL_ATTRIBUTES reports them.
    std::vector<ArgumentInfo> arguments;
    /// The size of the launch block, WeftLaunch included; a multiple of 8.
    std::uint32_t blockBytes = 0;
    /// Where the launch block has its WeftEnqueuer; zero if the kernel does not use device-side enqueue.
    std::uint32_t enqueuerOffset = 0;
    /// Zero if it is left to the device.
    std::uint32_t requiredSubGroupSize = 0;
    std::optional<std::array<std::uint32_t, 3>> requiredLocalSize;
    /// The kernel's own local variables, which start the group's local memory. Local arguments follow them.
    std::uint64_t localBytes = 0;
    std::uint64_t privateBytes = 0;
    bool requiresUniformGroups = true;
    bool usesPrintf = false;
    /// A block's kernel or a constructor, which the application never launches.
    bool hidden = false;
    /// Whether it can tell how work-items are grouped: through barriers, local memory, sub-groups, or the ids and
    /// sizes of groups.
    bool observesGroups = true;

    [[nodiscard]] unsigned subGroupSize(unsigned devicesOwn) const {
        return requiredSubGroupSize != 0 ? requiredSubGroupSize : devicesOwn;
    }
};

} // namespace weft::compiler
