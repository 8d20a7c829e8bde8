#include "harness/test.hpp"

#include <spirv-tools/libspirv.hpp>

namespace conformance {
namespace {

using Words = std::vector<uint32_t>;
using testing::ElementsAre;

/// A kernel `k(global uint* out)` that stores %result, which `body` computes from %id, at its global id.
Words module(const std::string& decorations, const std::string& declarations, const std::string& body,
             const std::string& parameters = {}, const std::string& parameterTypes = {},
             const std::string& imports = {}) {
    const std::string text = R"(
        OpCapability Addresses
        OpCapability Kernel
        OpCapability Linkage
        OpCapability Int64
        OpCapability ImageBasic
        OpCapability Sampled1D
        OpCapability LiteralSampler
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %ids
        OpDecorate %ids BuiltIn GlobalInvocationId
        )" + decorations + R"(
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %ulong = OpTypeInt 64 0
        %ulong3 = OpTypeVector %ulong 3
        %input = OpTypePointer Input %ulong3
        %pointer = OpTypePointer CrossWorkgroup %uint
        %ids = OpVariable %input Input
        )" + declarations + R"(
        %signature = OpTypeFunction %void %pointer )" +
                             parameterTypes + "\n" + imports + R"(
        %k = OpFunction %void None %signature
        %out = OpFunctionParameter %pointer
        )" + parameters + R"(
        %entry = OpLabel
        %all = OpLoad %ulong3 %ids
        %x = OpCompositeExtract %ulong %all 0
        %id = OpUConvert %uint %x
        )" + body + R"(
        %place = OpInBoundsPtrAccessChain %pointer %out %x
        OpStore %place %result
        OpReturn
        OpFunctionEnd)";
    Words words;
    EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_1).Assemble(text, &words));
    return words;
}

Program load(const Words& words) {
    return create<Program>(clCreateProgramWithIL, device().context(), words.data(), 4 * words.size());
}

cl_int build(const Program& program) {
    return clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
}

template <typename... Arguments>
std::vector<cl_uint> run(const Program& program, const Arguments&... arguments) {
    check(build(program));
    const auto out = device().buffer<cl_uint>(3);
    device().kernel(program, "k").run({.global = {3}}, out, arguments...);
    return out.read();
}

Words scaling() {
    return module("OpDecorate %scale SpecId 7\nOpDecorate %enabled SpecId 8",
                  "%bool = OpTypeBool\n%scale = OpSpecConstant %uint 2\n%enabled = OpSpecConstantTrue %bool",
                  "%scaled = OpIMul %uint %id %scale\n%result = OpSelect %uint %enabled %scaled %scale");
}

TEST(Spirv, SpecializationConstants) {
    REQUIRE("cl_khr_il_program");
    const Program program = load(scaling());
    EXPECT_THAT(run(program), ElementsAre(0, 2, 4));
    const cl_uint scale = 10;
    ASSERT_SUCCESS(clSetProgramSpecializationConstant(program, 7, sizeof scale, &scale));
    EXPECT_THAT(run(program), ElementsAre(0, 10, 20));
    const cl_uchar no = 0;
    ASSERT_SUCCESS(clSetProgramSpecializationConstant(program, 8, sizeof no, &no));
    EXPECT_THAT(run(program), ElementsAre(10, 10, 10));

    EXPECT_STATUS(clSetProgramSpecializationConstant(program, 9, sizeof scale, &scale), CL_INVALID_SPEC_ID);
    EXPECT_STATUS(clSetProgramSpecializationConstant(program, 7, sizeof no, &no), CL_INVALID_VALUE);
    EXPECT_STATUS(clSetProgramSpecializationConstant(device().program("kernel void k() {}"), 7, sizeof scale, &scale),
                  CL_INVALID_PROGRAM);
    EXPECT_EQ(info<Words>(clGetProgramInfo, program, CL_PROGRAM_IL), scaling());
}

TEST(Spirv, ImageThroughBothKindsOfSampler) {
    REQUIRE("cl_khr_il_program");
    const Program program =
        load(module("", R"(
        %float = OpTypeFloat 32
        %uint4 = OpTypeVector %uint 4
        %imageType = OpTypeImage %void 1D 0 0 0 0 Unknown ReadOnly
        %samplerType = OpTypeSampler
        %pair = OpTypeSampledImage %imageType
        %literal = OpConstantSampler %samplerType Clamp 0 Nearest
        %zero = OpConstant %float 0)",
                    R"(
        %first = OpSampledImage %pair %image %sampler
        %second = OpSampledImage %pair %image %literal
        %a = OpImageSampleExplicitLod %uint4 %first %id Lod %zero
        %b = OpImageSampleExplicitLod %uint4 %second %id Lod %zero
        %sum = OpIAdd %uint4 %a %b
        %result = OpCompositeExtract %uint %sum 0)",
                    "%image = OpFunctionParameter %imageType\n%sampler = OpFunctionParameter %samplerType",
                    "%imageType %samplerType"));
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE1D;
    shape.image_width = 2;
    const std::array<cl_uchar, 2> texels{3, 5};
    EXPECT_THAT(run(program, device().image({CL_R, CL_UNSIGNED_INT8}, shape, texels.data()),
                    device().sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)),
                ElementsAre(6, 10, 5));
}

TEST(Spirv, LinksWithOpenClC) {
    REQUIRE("cl_khr_il_program");
    // An inline function has link-once linkage, and must survive until a later object asks for it.
    const Program helper =
        device().program(onWeft() ? "inline uint square(uint x) { return x * x; } uint four(void) { return square(2); }"
                                  : "uint square(uint x) { return x * x; }");
    const Program caller =
        load(module(R"(OpDecorate %square LinkageAttributes "square" Import)", "%unary = OpTypeFunction %uint %uint",
                    "%result = OpFunctionCall %uint %square %id", "", "",
                    "%square = OpFunction %uint None %unary\n%argument = OpFunctionParameter %uint\nOpFunctionEnd"));
    const std::array<cl_program, 2> parts{helper, caller};
    for (cl_program part : parts)
        ASSERT_SUCCESS(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    const auto linked =
        create<Program>(clLinkProgram, device().context(), 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
    const auto out = device().buffer<cl_uint>(3);
    device().kernel(linked, "k").run({.global = {3}}, out);
    EXPECT_THAT(out.read(), ElementsAre(0, 1, 4));
}

TEST(Spirv, BadModules) {
    REQUIRE("cl_khr_il_program");
    REQUIRE_WEFT();
    Words words = scaling();
    const auto status = [](const void* bytes, size_t size) {
        return statusOf(clCreateProgramWithIL, device().context(), bytes, size);
    };
    EXPECT_STATUS(status(nullptr, 4), CL_INVALID_VALUE);
    EXPECT_STATUS(status("this text is not any SPIR-V at all..", 36), CL_INVALID_VALUE);
    EXPECT_STATUS(status(words.data(), 4 * words.size() - 1), CL_INVALID_VALUE);
    EXPECT_STATUS(status(words.data(), 24), CL_INVALID_VALUE);

    const Program mistyped = load(module("", "", "%result = OpIAdd %uint %id %x"));
    EXPECT_STATUS(build(mistyped), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(device().buildLog(mistyped), testing::HasSubstr("IAdd"));

    for (uint32_t& word : words)
        word = __builtin_bswap32(word);
    EXPECT_THAT(run(load(words)), ElementsAre(0, 2, 4));
}

} // namespace
} // namespace conformance
