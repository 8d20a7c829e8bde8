#include "api/platform.hpp"
#include "api/reply.hpp"
#include "core/command_buffer.hpp"
#include "core/device_enqueue.hpp"
#include "core/features.hpp"
#include "core/pipe.hpp"
#include "core/spirv_features.hpp"
#include "core/variants.hpp"
#include "support/arithmetic.hpp"
#include "support/debugging.hpp"

namespace weft::api {
namespace {

constexpr cl_device_fp_config ieee =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
// cl_ext_float_atomics is newer than Debian's headers. Its bits are load and store, add, then min and max: for global
// memory, and from bit 16 for local.
constexpr cl_device_info singleAtomicsQuery = 0x4231;
constexpr cl_device_info doubleAtomicsQuery = 0x4232;
constexpr cl_device_info halfAtomicsQuery = 0x4233;
constexpr cl_bitfield floatAtomics = 0x70007;

constexpr cl_device_atomic_capabilities atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                  CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                  CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

constexpr cl_device_svm_capabilities bufferSharing =
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
constexpr cl_device_svm_capabilities allSharing =
    bufferSharing | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;

cl_uint nativeWidth(const DeviceInfo& info, cl_uint elementBytes) {
    return std::clamp(info.vectorBytes / elementBytes, 1U, 16U);
}

std::vector<cl_name_version> spirvVersionsOf(const Device& device) {
    return device.info().spirv ? spirvVersions() : std::vector<cl_name_version>();
}

std::string spirvVersionsText(const Device& device) {
    std::string text;
    for (const cl_name_version& entry : spirvVersionsOf(device))
        text += fmt::format("{}SPIR-V_1.{}", text.empty() ? "" : " ", CL_VERSION_MINOR(entry.version));
    return text;
}

/// The last of the chain: the features that no device has, and the queries of one device's own extensions.
void answerRest(const Device& device, const Reply& reply) {
    switch (reply.query()) {

    case CL_DEVICE_BUILT_IN_KERNELS: return reply.text("");

    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply.nothing();

    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return reply.as<cl_bitfield>(0);
    default:
        const auto found = device.info().extensionQueries.find(reply.query());
        if (found == device.info().extensionQueries.end())
            reply.unknown();
        reply.list(found->second);
    }
}

void answerSpirv(const Device& device, const Reply& reply) {
    if (!takesRecentSpirv(device.info()))
        return answerRest(device, reply);
    switch (reply.query()) {
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: return reply.list(spirvInstructionSets());
    case CL_DEVICE_SPIRV_EXTENSIONS: return reply.list(spirvModuleExtensions());
    case CL_DEVICE_SPIRV_CAPABILITIES: return reply.list(spirvCapabilities(device.info()));
    default: answerRest(device, reply);
    }
}

/// Pipes and on-device queues cost nothing but memory, so their counts are only what is promised, and not enforced.
void answerPipesAndQueues(const Device& device, const Reply& reply) {
    const auto ifPresent = [&](cl_uint value) { return hasPipesAndDeviceQueues(device.info()) ? value : 0; };
    switch (reply.query()) {
    case CL_DEVICE_PIPE_SUPPORT: return reply.as<cl_bool>(ifPresent(CL_TRUE));
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return reply.as<cl_uint>(ifPresent(64));
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return reply.as<cl_uint>(ifPresent(maxPipePacketBytes));
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return reply.as<cl_bitfield>(ifPresent(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT));
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return reply.as<cl_bitfield>(ifPresent(hostQueueFlags));
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return reply.as<cl_uint>(ifPresent(deviceQueueBytes));
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return reply.as<cl_uint>(ifPresent(maxDeviceEvents));
    default: answerSpirv(device, reply);
    }
}

void answerPartition(const Device& device, const Reply& reply) {
    using Schemes = std::vector<cl_device_partition_property>;
    switch (reply.query()) {
    case CL_DEVICE_PARENT_DEVICE: return reply.as<cl_device_id>(device.parent() ? device.parent()->handle() : nullptr);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return reply.as<cl_uint>(device.divisible() ? device.info().computeUnits : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return reply.list(device.divisible() ? Schemes{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS}
                                             : Schemes{0});
    case CL_DEVICE_PARTITION_TYPE: return reply.list(device.partition());
    case CL_DEVICE_REFERENCE_COUNT: return reply.as<cl_uint>(device.userReferences());
    default: answerPipesAndQueues(device, reply);
    }
}

void answerMemory(const Device& device, const Reply& reply) {
    const DeviceInfo& info = device.info();
    switch (reply.query()) {
    case CL_DEVICE_ADDRESS_BITS: return reply.as<cl_uint>(64);
    case CL_DEVICE_ENDIAN_LITTLE: return reply.as<cl_bool>(CL_TRUE);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply.as<cl_bool>(info.errorCorrection);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.as<cl_bool>(device.sharesHostMemory());
    case CL_DEVICE_SVM_CAPABILITIES:
        return reply.as<cl_device_svm_capabilities>(device.sharesHostMemory() ? allSharing : bufferSharing);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return reply.as<cl_ulong>(info.globalBytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return reply.as<cl_ulong>(info.maxAllocationBytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return reply.as<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply.as<cl_uint>(info.cacheLineBytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return reply.as<cl_ulong>(info.cacheBytes);
    case CL_DEVICE_LOCAL_MEM_TYPE: return reply.as<cl_device_local_mem_type>(info.localMemoryType);
    case CL_DEVICE_LOCAL_MEM_SIZE: return reply.as<cl_ulong>(info.localBytes);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return reply.as<cl_ulong>(info.constantBytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return reply.as<cl_uint>(64);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return reply.as<size_t>(maxGlobalVariableBytes);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return reply.as<cl_uint>(8 * baseAlignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply.as<cl_uint>(baseAlignment);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return reply.as<cl_uint>(0);
    case singleAtomicsQuery:
    case doubleAtomicsQuery: return reply.as<cl_bitfield>(floatAtomics);
    case halfAtomicsQuery: return reply.as<cl_bitfield>(0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return reply.as<cl_device_atomic_capabilities>(atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return reply.as<cl_device_atomic_capabilities>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);

    case CL_DEVICE_IMAGE_SUPPORT: return reply.as<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return reply.as<cl_uint>(128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS: return reply.as<cl_uint>(64);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return reply.as<size_t>(info.maxImage2DSize);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return reply.as<size_t>(info.maxImage3DSize);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return reply.as<size_t>(maxImageBufferTexels);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return reply.as<size_t>(maxImageLayers);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return reply.as<cl_uint>(1);
    default: answerPartition(device, reply);
    }
}

void answerKernels(const Device& device, const Reply& reply) {
    const DeviceInfo& info = device.info();
    switch (reply.query()) {
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply.as<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply.list(info.maxLocalSize);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply.as<size_t>(info.maxGroupSize);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.as<size_t>(preferredGroupMultiple);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return reply.as<cl_uint>(divideUp(info.maxGroupSize, compiler::subGroupSizes.front()));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: // That extension promises it.
        return reply.as<cl_bool>(std::ranges::any_of(info.extensions, [](const cl_name_version& extension) {
            return std::string_view(extension.name) == "cl_khr_subgroups";
        }));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply.list(compiler::subGroupSizes);
    case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
        return reply.as<cl_bitfield>(CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
                                     CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                                     CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return reply.as<size_t>(info.parameterBytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return reply.as<size_t>(printfBufferBytes);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return reply.as<cl_bool>(CL_TRUE);
    case CL_DEVICE_HALF_FP_CONFIG:
        return reply.as<cl_device_fp_config>(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA);
    case CL_DEVICE_SINGLE_FP_CONFIG: return reply.as<cl_device_fp_config>(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.as<cl_device_fp_config>(ieee);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return reply.as<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                     CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return reply.as<cl_device_integer_dot_product_acceleration_properties_khr>({});

    // Work-items fill the lanes, so kernels gain nothing by vectors of their own.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return reply.as<cl_uint>(1);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return reply.as<cl_uint>(nativeWidth(info, 1));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return reply.as<cl_uint>(nativeWidth(info, 2));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return reply.as<cl_uint>(nativeWidth(info, 4));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return reply.as<cl_uint>(nativeWidth(info, 8));
    default: answerMemory(device, reply);
    }
}

void answerCommands(const Device& device, const Reply& reply) {
    switch (reply.query()) {
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
        return reply.as<cl_command_queue_properties>(hostQueueFlags);
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return reply.as<cl_command_queue_properties>(0);
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        return reply.as<cl_bitfield>(
            (hasPipesAndDeviceQueues(device.info()) ? CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR : 0) |
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
    case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: return reply.as<cl_mutable_dispatch_fields_khr>(mutableFields);
    case CL_DEVICE_SEMAPHORE_TYPES_KHR: return reply.as<cl_semaphore_type_khr>(CL_SEMAPHORE_TYPE_BINARY_KHR);
    default: answerKernels(device, reply);
    }
}

/// Each of these functions passes on the queries that it does not know to the one above it.
void answer(const Device& device, const Reply& reply) {
    const DeviceInfo& info = device.info();
    switch (reply.query()) {
    case CL_DEVICE_TYPE: return reply.as<cl_device_type>(info.type);
    case CL_DEVICE_NAME: return reply.text(info.name);
    case CL_DEVICE_VENDOR: return reply.text(info.vendor);
    case CL_DEVICE_VENDOR_ID: return reply.as<cl_uint>(info.vendorId);
    case CL_DEVICE_PLATFORM: return reply.as<cl_platform_id>(platform());
    case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.as<cl_uint>(info.computeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.as<cl_uint>(info.clockMegahertz);
    case CL_DEVICE_PROFILE: return reply.text("FULL_PROFILE");
    // Applications key their stored binaries on this, and the checker needs ones with debug information.
    case CL_DRIVER_VERSION: return reply.text(checking() ? WEFT_VERSION "+check" : WEFT_VERSION);
    case CL_DEVICE_VERSION: return reply.text(versionText(apiVersion(info)));
    case CL_DEVICE_NUMERIC_VERSION: return reply.as<cl_version>(apiVersion(info));
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.text("v0000-01-01-00");
    case CL_DEVICE_OPENCL_C_VERSION: return reply.text("OpenCL C 1.2 Weft");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return reply.as<cl_version>(CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply.list(languageVersions(info));
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return reply.as<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_IL_VERSION: return reply.text(spirvVersionsText(device));
    case CL_DEVICE_ILS_WITH_VERSION: return reply.list(spirvVersionsOf(device));
    case CL_DEVICE_OPENCL_C_FEATURES: return reply.list(languageFeatures(info));
    case CL_DEVICE_EXTENSIONS: return reply.text(device.extensionNames());
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply.list(device.extensions());
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply.as<cl_bool>(CL_TRUE);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.as<size_t>(1);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return reply.as<cl_device_exec_capabilities>(CL_EXEC_KERNEL |
                                                     (device.sharesHostMemory() ? CL_EXEC_NATIVE_KERNEL : 0));
    default: answerCommands(device, reply);
    }
}

} // namespace

extern "C" cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info query, size_t capacity, void* value,
                                  size_t* size) {
    return guard(handle, [&] { answer(as<Device>(handle), {query, capacity, value, size}); });
}

} // namespace weft::api
