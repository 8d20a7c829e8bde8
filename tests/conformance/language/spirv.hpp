// Small SPIR-V modules for the tests.
#pragma once

#include "harness/test.hpp"

#include <spirv-tools/libspirv.hpp>

namespace conformance::spirv {

using Words = std::vector<uint32_t>;

/// What a module adds to a kernel `k(global uint* out)` that stores %result at its global id, %id.
struct Parts {
    /// Capabilities, and then extensions.
    std::string requirements = {};
    /// Entry points and execution modes may come first.
    std::string decorations = {};
    std::string declarations = {};
    std::string variables = {};
    std::string body = {};
    std::string parameters = {};
    std::string parameterTypes = {};
    std::string functions = {};
    spv_target_env version = SPV_ENV_UNIVERSAL_1_1;
};

inline Words module(const Parts& parts) {
    const std::string text = R"(
        OpCapability Addresses
        OpCapability Kernel
        OpCapability Linkage
        OpCapability Int64
        OpCapability ImageBasic
        OpCapability Sampled1D
        OpCapability LiteralSampler
        )" + parts.requirements +
                             R"(
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %ids
        )" + parts.decorations +
                             R"(
        OpDecorate %ids BuiltIn GlobalInvocationId
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %ulong = OpTypeInt 64 0
        %ulong3 = OpTypeVector %ulong 3
        %input = OpTypePointer Input %ulong3
        %pointer = OpTypePointer CrossWorkgroup %uint
        %ids = OpVariable %input Input
        %u0 = OpConstant %uint 0
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %u3 = OpConstant %uint 3
        %u4 = OpConstant %uint 4
        )" + parts.declarations +
                             "\n%signature = OpTypeFunction %void %pointer " + parts.parameterTypes + "\n" +
                             parts.functions + R"(
        %k = OpFunction %void None %signature
        %out = OpFunctionParameter %pointer
        )" + parts.parameters +
                             R"(
        %entry = OpLabel
        )" + parts.variables +
                             R"(
        %all = OpLoad %ulong3 %ids
        %x = OpCompositeExtract %ulong %all 0
        %id = OpUConvert %uint %x
        )" + parts.body + R"(
        %place = OpInBoundsPtrAccessChain %pointer %out %x
        OpStore %place %result
        OpReturn
        OpFunctionEnd)";
    spvtools::SpirvTools tools(parts.version);
    tools.SetMessageConsumer([](auto, auto, const auto&, const char* message) { ADD_FAILURE() << message; });
    Words words;
    EXPECT_TRUE(tools.Assemble(text, &words));
    return words;
}

inline Program load(const Words& words) {
    return create<Program>(clCreateProgramWithIL, device().context(), words.data(), 4 * words.size());
}

inline cl_int build(const Program& program) {
    return clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
}

/// What one group of that many work-items stores.
template <size_t items = 3, typename... Arguments>
std::vector<cl_uint> run(const Program& program, const Arguments&... arguments) {
    if (const cl_int status = build(program); status != CL_SUCCESS)
        throw Error(status, device().buildLog(program));
    const auto out = device().buffer<cl_uint>(items);
    device().kernel(program, "k").run({.global = {items}, .local = {items}}, out, arguments...);
    return out.read();
}

} // namespace conformance::spirv
