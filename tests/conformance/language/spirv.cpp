#include "language/spirv.hpp"

namespace conformance {
namespace {

using namespace spirv;
using testing::ElementsAre;

Words scaling() {
    return module({.decorations = "OpDecorate %scale SpecId 7\nOpDecorate %enabled SpecId 8",
                   .declarations = "%scale = OpSpecConstant %uint 2\n%enabled = OpSpecConstantTrue %bool",
                   .body = "%scaled = OpIMul %uint %id %scale\n%result = OpSelect %uint %enabled %scaled %scale"});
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
    const Program program = load(
        module({.declarations = R"(
        %float = OpTypeFloat 32
        %uint4 = OpTypeVector %uint 4
        %imageType = OpTypeImage %void 1D 0 0 0 0 Unknown ReadOnly
        %samplerType = OpTypeSampler
        %pair = OpTypeSampledImage %imageType
        %literal = OpConstantSampler %samplerType Clamp 0 Nearest
        %zero = OpConstant %float 0)",
                .body = R"(
        %first = OpSampledImage %pair %image %sampler
        %second = OpSampledImage %pair %image %literal
        %a = OpImageSampleExplicitLod %uint4 %first %id Lod %zero
        %b = OpImageSampleExplicitLod %uint4 %second %id Lod %zero
        %sum = OpIAdd %uint4 %a %b
        %result = OpCompositeExtract %uint %sum 0)",
                .parameters = "%image = OpFunctionParameter %imageType\n%sampler = OpFunctionParameter %samplerType",
                .parameterTypes = "%imageType %samplerType"}));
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
    const Program caller = load(module(
        {.decorations = R"(OpDecorate %square LinkageAttributes "square" Import)",
         .declarations = "%unary = OpTypeFunction %uint %uint",
         .body = "%result = OpFunctionCall %uint %square %id",
         .functions = "%square = OpFunction %uint None %unary\n%argument = OpFunctionParameter %uint\nOpFunctionEnd"}));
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

    const Program mistyped = load(module({.body = "%result = OpIAdd %uint %id %x"}));
    EXPECT_STATUS(build(mistyped), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(device().buildLog(mistyped), testing::HasSubstr("IAdd"));

    for (uint32_t& word : words)
        word = __builtin_bswap32(word);
    EXPECT_THAT(run(load(words)), ElementsAre(0, 2, 4));
}

} // namespace
} // namespace conformance
