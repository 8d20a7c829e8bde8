#include "core/spirv_features.hpp"

#include "core/features.hpp"

#include <spirv/unified1/spirv.hpp11>

namespace weft::core {

std::span<const char* const> spirvInstructionSets() {
    static constexpr const char* sets[] = {"OpenCL.std"};
    return sets;
}

std::span<const char* const> spirvModuleExtensions() {
    static constexpr const char* extensions[] = {
        "SPV_EXT_shader_atomic_float_add",
        "SPV_EXT_shader_atomic_float_min_max",
        "SPV_INTEL_subgroups",
        "SPV_KHR_bit_instructions",
        "SPV_KHR_expect_assume",
        "SPV_KHR_integer_dot_product",
        "SPV_KHR_linkonce_odr",
        "SPV_KHR_no_integer_wrap_decoration",
        "SPV_KHR_shader_clock",
        "SPV_KHR_subgroup_rotate",
    };
    return extensions;
}

std::vector<cl_uint> spirvCapabilities(const DeviceInfo& device) {
    using enum spv::Capability;
    // clang-format off
    std::vector capabilities{
        Addresses, Kernel, Linkage, GenericPointer, UniformDecoration, ExpectAssumeKHR, ShaderClockKHR,
        Int8, Int16, Int64, Float16, Float16Buffer, Float64, Vector16,
        BitInstructions, DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
        Int64Atomics, AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT,
        ImageBasic, ImageReadWrite, Image1D, ImageBuffer, LiteralSampler, Sampled1D, SampledBuffer,
        Groups, SubgroupDispatch, GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot,
        GroupNonUniformClustered, GroupNonUniformRotateKHR, GroupNonUniformShuffle, GroupNonUniformShuffleRelative,
        GroupNonUniformVote, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL, SubgroupShuffleINTEL};
    // clang-format on
    if (hasPipesAndDeviceQueues(device))
        capabilities.insert(capabilities.end(), {Pipes, DeviceEnqueue});
    std::vector<cl_uint> numbers;
    numbers.reserve(capabilities.size());
    for (const spv::Capability capability : capabilities)
        numbers.push_back(static_cast<cl_uint>(capability));
    return numbers;
}

} // namespace weft::core
