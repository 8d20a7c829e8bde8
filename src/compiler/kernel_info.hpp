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
    Buffer,  ///< A 64-bit device address, for a global or constant pointer.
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

    std::string name;
    std::string typeName;
    cl_kernel_arg_address_qualifier addressQualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    cl_kernel_arg_access_qualifier accessQualifier = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier typeQualifier = CL_KERNEL_ARG_TYPE_NONE;
};

/// What the runtime needs to know about a kernel. None of it depends on the variant.
struct KernelInfo {
    std::string name;
    std::string attributes; ///< As CL_KERNEL_ATTRIBUTES reports them.
    std::vector<ArgumentInfo> arguments;
    /// The size of the launch block, WeftLaunch included; a multiple of 8.
    std::uint32_t blockBytes = 0;
    std::optional<std::array<std::uint32_t, 3>> requiredLocalSize;
    /// The kernel's own local variables, which start the group's local memory. Local arguments follow them.
    std::uint64_t localBytes = 0;
    std::uint64_t privateBytes = 0;
    bool requiresUniformGroups = true;
    bool usesPrintf = false;
    /// Whether it can tell how work-items are grouped: through barriers, local memory, sub-groups, or the ids and
    /// sizes of groups.
    bool observesGroups = true;
};

} // namespace weft::compiler
