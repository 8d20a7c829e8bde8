// What cl_khr_spirv_queries lists beyond SPIR-V 1.0's core must really run.
#include "../../../src/support/newer_api.hpp"
#include "language/device_queues.hpp"
#include "language/spirv.hpp"

namespace conformance {
namespace {

using namespace spirv;
using testing::Contains;
using testing::ElementsAre;

/// Capabilities, and at most one extension.
std::string needing(std::initializer_list<const char*> capabilities, const std::string& extension = {}) {
    std::string text;
    for (const char* capability : capabilities)
        text += fmt::format("OpCapability {}\n", capability);
    return extension.empty() ? text : text + "OpExtension \"" + extension + "\"";
}

TEST(SpirvExtensions, Queries) {
    REQUIRE("cl_khr_spirv_queries");
    using Names = std::vector<const char*>;
    EXPECT_THAT(device().info<Names>(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS),
                Contains(testing::StrEq("OpenCL.std")));
    EXPECT_THAT(device().info<Names>(CL_DEVICE_SPIRV_EXTENSIONS), Contains(testing::StrEq("SPV_KHR_linkonce_odr")));
    const auto capabilities = device().info<std::vector<cl_uint>>(CL_DEVICE_SPIRV_CAPABILITIES);
    constexpr cl_uint kernel = 6;
    constexpr cl_uint pipes = 17;
    EXPECT_THAT(capabilities, Contains(kernel));
    EXPECT_EQ(std::ranges::count(capabilities, pipes), device().info<cl_bool>(CL_DEVICE_PIPE_SUPPORT));
    cl_uint tooSmall = 0;
    EXPECT_STATUS(clGetDeviceInfo(device().id(), CL_DEVICE_SPIRV_CAPABILITIES, sizeof tooSmall, &tooSmall, nullptr),
                  CL_INVALID_VALUE);
}

/// Each operation is applied to %v, which is 0x80ff0301 plus the id, and must give what OpenCL C's `expression` does.
void expectSameAsSource(const std::string& requirements, const std::string& declarations,
                        const std::vector<std::pair<std::string, std::string>>& cases) {
    constexpr size_t items = 8;
    std::string body = "%v = OpIAdd %uint %id %base\n%sum0 = OpCopyObject %uint %u0\n";
    std::string source = "uint sum = 0;";
    for (size_t index = 0; const auto& [operation, expression] : cases) {
        body += fmt::format(fmt::runtime(operation), fmt::format("%r{}", index));
        body += fmt::format("\n%scaled{0} = OpIMul %uint %sum{0} %prime\n%sum{1} = OpIAdd %uint %scaled{0} %r{0}\n",
                            index, index + 1);
        source += fmt::format("sum = sum * 31 + (uint)({});", expression);
        ++index;
    }
    const auto expected = device().buffer<cl_uint>(items);
    device()
        .kernel("__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint* out) {"
                "uint id = get_global_id(0), v = 0x80ff0301 + id;" +
                    source + "out[id] = sum; }",
                "-cl-std=CL3.0")
        .run({.global = {items}, .local = {items}}, expected);
    const Words words =
        module({.requirements = "OpCapability SubgroupDispatch\n" + requirements,
                .decorations = "OpExecutionMode %k SubgroupSize 8",
                .declarations = "%base = OpConstant %uint 0x80ff0301\n%prime = OpConstant %uint 31\n" + declarations,
                .body = body + fmt::format("%result = OpCopyObject %uint %sum{}", cases.size()),
                .version = SPV_ENV_UNIVERSAL_1_4});
    EXPECT_EQ(run<items>(load(words)), expected.read());
}

TEST(SpirvExtensions, BitInstructions) {
    REQUIRE("cl_khr_spirv_queries");
    expectSameAsSource(needing({"BitInstructions"}, "SPV_KHR_bit_instructions"), "",
                       {{"{} = OpBitReverse %uint %v", "bit_reverse(v)"},
                        {"{} = OpBitFieldInsert %uint %v %id %u4 %u3", "bitfield_insert(v, id, 4, 3)"},
                        {"{} = OpBitFieldSExtract %uint %v %u0 %u3", "bitfield_extract_signed(v, 0, 3)"},
                        {"{} = OpBitFieldUExtract %uint %v %u1 %u3", "bitfield_extract_unsigned(v, 1, 3)"}});
}

TEST(SpirvExtensions, DotProducts) {
    REQUIRE("cl_khr_spirv_queries");
    expectSameAsSource(
        needing({"Int8", "DotProduct", "DotProductInput4x8Bit", "DotProductInput4x8BitPacked"},
                "SPV_KHR_integer_dot_product"),
        "%uchar = OpTypeInt 8 0\n%uchar4 = OpTypeVector %uchar 4",
        {{"{} = OpUDot %uint %v %base PackedVectorFormat4x8Bit", "dot_4x8packed_uu_uint(v, 0x80ff0301)"},
         {"{} = OpSDot %uint %v %base PackedVectorFormat4x8Bit", "dot_4x8packed_ss_int(v, 0x80ff0301)"},
         {"{} = OpSUDot %uint %v %base PackedVectorFormat4x8Bit", "dot_4x8packed_su_int(v, 0x80ff0301)"},
         {"{} = OpSUDotAccSat %uint %v %v %v PackedVectorFormat4x8Bit", "dot_acc_sat_4x8packed_su_int(v, v, v)"},
         {"%b = OpBitcast %uchar4 %v\n{} = OpUDot %uint %b %b", "dot(as_uchar4(v), as_uchar4(v))"},
         {"{} = OpSDot %uint %b %b", "dot(as_char4(v), as_char4(v))"},
         {"{} = OpSUDot %uint %b %b", "dot(as_char4(v), as_uchar4(v))"},
         {"{} = OpSDotAccSat %uint %b %b %v", "dot_acc_sat(as_char4(v), as_char4(v), (int)v)"},
         {"{} = OpUDotAccSat %uint %b %b %v", "dot_acc_sat(as_uchar4(v), as_uchar4(v), v)"}});
}

// A scope of 3 is the sub-group.
TEST(SpirvExtensions, NonUniformGroups) {
    REQUIRE("cl_khr_spirv_queries");
    expectSameAsSource(
        needing({"GroupNonUniformShuffle", "GroupNonUniformShuffleRelative", "GroupNonUniformBallot",
                 "GroupNonUniformVote", "GroupNonUniformArithmetic", "GroupNonUniformClustered",
                 "GroupNonUniformRotateKHR"},
                "SPV_KHR_subgroup_rotate"),
        "%uint4 = OpTypeVector %uint 4",
        {{"{} = OpGroupNonUniformShuffle %uint %u3 %v %u2", "sub_group_shuffle(v, 2)"},
         {"{} = OpGroupNonUniformShuffleXor %uint %u3 %v %u1", "sub_group_shuffle_xor(v, 1)"},
         {"{} = OpGroupNonUniformShuffleUp %uint %u3 %v %id", "sub_group_shuffle_up(v, id)"},
         {"{} = OpGroupNonUniformRotateKHR %uint %u3 %v %u3", "sub_group_rotate(v, 3)"},
         {"{} = OpGroupNonUniformRotateKHR %uint %u3 %v %u1 %u4", "sub_group_clustered_rotate(v, 1, 4)"},
         {"{} = OpGroupNonUniformUMax %uint %u3 ClusteredReduce %v %u2", "sub_group_clustered_reduce_max(v, 2)"},
         {"{} = OpGroupNonUniformIMul %uint %u3 InclusiveScan %v", "sub_group_non_uniform_scan_inclusive_mul(v)"},
         {"{} = OpGroupNonUniformBroadcastFirst %uint %u3 %v", "sub_group_broadcast_first(v)"},
         {"%low = OpULessThan %bool %id %u3\n%votes = OpGroupNonUniformBallot %uint4 %u3 %low\n"
          "{} = OpGroupNonUniformBallotBitCount %uint %u3 Reduce %votes",
          "sub_group_ballot_bit_count(sub_group_ballot(id < 3))"},
         {"%some = OpGroupNonUniformAny %bool %u3 %low\n{} = OpSelect %uint %some %u1 %u0",
          "sub_group_non_uniform_any(id < 3) != 0"}});
}

TEST(SpirvExtensions, IntelSubGroups) {
    REQUIRE("cl_intel_spirv_subgroups");
    expectSameAsSource(
        needing({"Int8", "Int16", "SubgroupShuffleINTEL", "SubgroupBufferBlockIOINTEL"}, "SPV_INTEL_subgroups"),
        "%uchar = OpTypeInt 8 0\n%uchar4 = OpTypeVector %uchar 4\n%bytes = OpTypePointer CrossWorkgroup %uchar\n"
        "%ushort = OpTypeInt 16 0\n%ushort2 = OpTypeVector %ushort 2\n%shorts = OpTypePointer CrossWorkgroup %ushort",
        {{"{} = OpSubgroupShuffleINTEL %uint %v %u2", "intel_sub_group_shuffle(v, 2)"},
         {"{} = OpSubgroupShuffleXorINTEL %uint %v %u3", "intel_sub_group_shuffle_xor(v, 3)"},
         {"{} = OpSubgroupShuffleDownINTEL %uint %v %id %u3", "intel_sub_group_shuffle_down(v, id, 3)"},
         {"{} = OpSubgroupShuffleUpINTEL %uint %v %id %u3", "intel_sub_group_shuffle_up(v, id, 3)"},
         {"OpSubgroupBlockWriteINTEL %out %v\n{} = OpSubgroupBlockReadINTEL %uint %out",
          "intel_sub_group_block_write(out, v), sub_group_barrier(CLK_GLOBAL_MEM_FENCE), v"},
         {"%p8 = OpBitcast %bytes %out\n%b = OpSubgroupBlockReadINTEL %uchar4 %p8\n{} = OpBitcast %uint %b",
          "as_uint(intel_sub_group_block_read_uc4((global uchar*)out))"},
         {"%p16 = OpBitcast %shorts %out\n%s = OpSubgroupBlockReadINTEL %ushort2 %p16\n{} = OpBitcast %uint %s",
          "as_uint(intel_sub_group_block_read_us2((global ushort*)out))"}});
}

TEST(SpirvExtensions, IntelImageBlocks) {
    REQUIRE("cl_intel_spirv_subgroups");
    const Words words =
        module({.requirements = needing({"SubgroupDispatch", "SubgroupImageBlockIOINTEL"}, "SPV_INTEL_subgroups"),
                .decorations = "OpExecutionMode %k SubgroupSize 4",
                .declarations = R"(
        %readable = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        %writable = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
        %uint2 = OpTypeVector %uint 2
        %corner = OpConstantNull %uint2)",
                .body = R"(
        %result = OpSubgroupImageBlockReadINTEL %uint %from %corner
        OpSubgroupImageBlockWriteINTEL %to %corner %id)",
                .parameters = "%from = OpFunctionParameter %readable\n%to = OpFunctionParameter %writable",
                .parameterTypes = "%readable %writable"});
    const std::array<cl_uint, 4> texels{9, 8, 7, 6};
    const Memory first = device().image2D({CL_R, CL_UNSIGNED_INT32}, 4, 1, texels.data());
    const Memory second = device().image2D({CL_R, CL_UNSIGNED_INT32}, 4, 1);
    EXPECT_THAT(run<4>(load(words), first, second), ElementsAre(9, 8, 7, 6));
    EXPECT_THAT(run<4>(load(words), second, first), ElementsAre(0, 1, 2, 3));
}

// The scopes are the device, the work-group and the sub-group.
TEST(SpirvExtensions, Clocks) {
    REQUIRE("cl_khr_spirv_queries");
    REQUIRE("cl_khr_kernel_clock");
    for (const int scope : {1, 2, 3}) {
        const Words words = module({.requirements = needing({"ShaderClockKHR"}, "SPV_KHR_shader_clock"),
                                    .declarations = "%uint2 = OpTypeVector %uint 2\n%zero = OpConstantNull %ulong",
                                    .body = fmt::format(R"(
            %early = OpReadClockKHR %ulong %u{0}
            %halves = OpReadClockKHR %uint2 %u{0}
            %late = OpBitcast %ulong %halves
            %rises = OpULessThanEqual %bool %early %late
            %runs = OpINotEqual %bool %early %zero
            %good = OpLogicalAnd %bool %rises %runs
            %result = OpSelect %uint %good %u1 %u0)",
                                                        scope)});
        EXPECT_THAT(run(load(words)), ElementsAre(1, 1, 1)) << scope;
    }
}

TEST(SpirvExtensions, FloatAtomics) {
    REQUIRE("cl_khr_spirv_queries");
    const Words words = module({.requirements = needing({"AtomicFloat32AddEXT", "AtomicFloat32MinMaxEXT", "Float64",
                                                         "AtomicFloat64AddEXT", "AtomicFloat64MinMaxEXT"},
                                                        "SPV_EXT_shader_atomic_float_add") +
                                                "\nOpExtension \"SPV_EXT_shader_atomic_float_min_max\"",
                                .declarations = R"(
        %float = OpTypeFloat 32
        %double = OpTypeFloat 64
        %floats = OpTypePointer CrossWorkgroup %float
        %doubles = OpTypePointer CrossWorkgroup %double)",
                                .body = R"(
        %single = OpConvertUToF %float %id
        %wide = OpConvertUToF %double %id
        %a = OpAtomicFAddEXT %float %sum %u1 %u0 %single
        %b = OpAtomicFMinEXT %float %least %u1 %u0 %single
        %c = OpAtomicFAddEXT %double %wideSum %u1 %u0 %wide
        %d = OpAtomicFMaxEXT %double %most %u1 %u0 %wide
        %result = OpCopyObject %uint %id)",
                                .parameters = R"(
        %sum = OpFunctionParameter %floats
        %least = OpFunctionParameter %floats
        %wideSum = OpFunctionParameter %doubles
        %most = OpFunctionParameter %doubles)",
                                .parameterTypes = "%floats %floats %doubles %doubles"});
    const auto sum = device().buffer(1, 0.5F);
    const auto least = device().buffer(1, 0.5F);
    const auto wideSum = device().buffer(1, 0.5);
    const auto most = device().buffer(1, 0.5);
    run(load(words), sum, least, wideSum, most);
    EXPECT_THAT(sum.read(), ElementsAre(3.5F));
    EXPECT_THAT(least.read(), ElementsAre(0.0F));
    EXPECT_THAT(wideSum.read(), ElementsAre(3.5));
    EXPECT_THAT(most.read(), ElementsAre(2.0));
}

TEST(SpirvExtensions, ExpectAndAssume) {
    REQUIRE("cl_khr_expect_assume");
    const Words words = module({.requirements = needing({"ExpectAssumeKHR"}, "SPV_KHR_expect_assume"),
                                .body = "%small = OpULessThan %bool %id %u4\nOpAssumeTrueKHR %small\n"
                                        "%result = OpExpectKHR %uint %id %u1"});
    EXPECT_THAT(run(load(words)), ElementsAre(0, 1, 2));
}

TEST(SpirvExtensions, Pipes) {
    REQUIRE("cl_khr_il_program");
    REQUIRE("__opencl_c_pipes");
    // The group passes on what it reads, plus one, and reports what it read.
    const Words words =
        module({.requirements = needing({"Pipes", "GenericPointer"}),
                .declarations = R"(
        %readable = OpTypePipe ReadOnly
        %writable = OpTypePipe WriteOnly
        %reservation = OpTypeReserveId
        %private = OpTypePointer Function %uint
        %generic = OpTypePointer Generic %uint)",
                .variables = "%slot = OpVariable %private Function",
                .body = R"(
        %packet = OpPtrCastToGeneric %generic %slot
        OpStore %slot %id
        %status = OpReadPipe %uint %from %packet %u4 %u4
        %result = OpLoad %uint %slot
        %next = OpIAdd %uint %result %u1
        OpStore %slot %next
        %room = OpGroupReserveWritePipePackets %reservation %u2 %to %u3 %u4 %u4
        %written = OpReservedWritePipe %uint %to %room %id %packet %u4 %u4
        OpGroupCommitWritePipe %u2 %to %room %u4 %u4)",
                .parameters = "%from = OpFunctionParameter %readable\n%to = OpFunctionParameter %writable",
                .parameterTypes = "%readable %writable"});
    const Memory first = newPipe(4, 3);
    const Memory second = newPipe(4, 3);
    EXPECT_THAT(run(load(words), first, second), ElementsAre(0, 1, 2));
    EXPECT_THAT(run(load(words), second, first), testing::UnorderedElementsAre(1, 2, 3));
}

TEST(SpirvExtensions, DeviceSideEnqueue) {
    REQUIRE("cl_khr_il_program");
    REQUIRE("__opencl_c_device_enqueue");
    // Each work-item enqueues one that adds 4 to its element. The parameter has no header, unlike Clang's literals.
    const Words words =
        module({.requirements = needing({"DeviceEnqueue", "GenericPointer", "Int8"}),
                .declarations = R"(
        %uchar = OpTypeInt 8 0
        %bytes = OpTypePointer Generic %uchar
        %queueType = OpTypeQueue
        %event = OpTypeDeviceEvent
        %events = OpTypePointer Generic %event
        %noEvents = OpConstantNull %events
        %sizes = OpTypeArray %ulong %u3
        %range = OpTypeStruct %uint %sizes %sizes %sizes
        %rangeSlot = OpTypePointer Function %range
        %captureSlot = OpTypePointer Function %pointer
        %captured = OpTypePointer Generic %pointer
        %blockType = OpTypeFunction %void %bytes
        %u8 = OpConstant %uint 8
        %zero = OpConstant %ulong 0
        %one = OpConstant %ulong 1)",
                .variables = "%capture = OpVariable %captureSlot Function\n%kept = OpVariable %rangeSlot Function",
                .body = R"(
        %own = OpInBoundsPtrAccessChain %pointer %out %x
        OpStore %capture %own
        %wide = OpPtrCastToGeneric %captured %capture
        %parameter = OpBitcast %bytes %wide
        %built = OpBuildNDRange %range %one %zero %zero
        OpStore %kept %built
        %single = OpLoad %range %kept
        %status = OpEnqueueKernel %uint %queue %u1 %single %u0 %noEvents %noEvents %block %parameter %u8 %u8
        %result = OpIAdd %uint %id %status)",
                .parameters = "%queue = OpFunctionParameter %queueType",
                .parameterTypes = "%queueType",
                .functions = R"(
        %block = OpFunction %void None %blockType
        %literal = OpFunctionParameter %bytes
        %start = OpLabel
        %field = OpBitcast %captured %literal
        %target = OpLoad %pointer %field
        %before = OpLoad %uint %target
        %after = OpIAdd %uint %before %u4
        OpStore %target %after
        OpReturn
        OpFunctionEnd)"});
    EXPECT_THAT(run(load(words), newDeviceQueue()), ElementsAre(4, 5, 6));
}

} // namespace
} // namespace conformance
