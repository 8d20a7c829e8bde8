// The names of OpenCL that are newer than Debian 12's headers, or have changed since. It needs nothing else of Weft,
// so the tests and the benchmarks include it too.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#ifndef cl_ext_buffer_device_address
using cl_mem_device_address_ext = cl_ulong;
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
extern "C" cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address);
#endif

// The rest of what OpenCL 3.1 adds has the values and the signatures of the extensions that it came from.
#ifndef CL_VERSION_3_1
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES 0x12BB
#endif

#ifndef cl_khr_kernel_clock
#define CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR 0x1076
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR (1 << 0)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR (1 << 1)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR (1 << 2)
#endif

// cl_khr_semaphore 1.0.0
#define CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR 0x2053
#define CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR 0

// cl_khr_command_buffer 1.0.0 and cl_khr_command_buffer_mutable_dispatch 0.9.5
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#undef CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
#define CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR 0

/// The headers give these names to an earlier revision of command buffers, hence the namespace.
namespace khr {

/// cl_mutable_dispatch_config_khr
struct MutableDispatchConfig {
    cl_mutable_command_khr command = nullptr;
    cl_uint argumentCount = 0;
    cl_uint sharedArgumentCount = 0;
    cl_uint executionInfoCount = 0;
    cl_uint dimensions = 0;
    const cl_mutable_dispatch_arg_khr* arguments = nullptr;
    const cl_mutable_dispatch_arg_khr* sharedArguments = nullptr;
    const cl_mutable_dispatch_exec_info_khr* executionInfos = nullptr;
    const size_t* offset = nullptr;
    const size_t* global = nullptr;
    const size_t* local = nullptr;
};

/// The type of a function that records a command with these parameters.
template <typename... Own>
using Recorder = cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*, Own..., cl_uint waitCount,
                        const cl_sync_point_khr* waitList, cl_sync_point_khr*, cl_mutable_command_khr*);
using Triple = const size_t*;

Recorder<> clCommandBarrierWithWaitListKHR;
Recorder<cl_mem, cl_mem, size_t, size_t, size_t> clCommandCopyBufferKHR;
Recorder<cl_mem, cl_mem, Triple, Triple, Triple, size_t, size_t, size_t, size_t> clCommandCopyBufferRectKHR;
Recorder<cl_mem, cl_mem, size_t, Triple, Triple> clCommandCopyBufferToImageKHR;
Recorder<cl_mem, cl_mem, Triple, Triple, Triple> clCommandCopyImageKHR;
Recorder<cl_mem, cl_mem, Triple, Triple, size_t> clCommandCopyImageToBufferKHR;
Recorder<cl_mem, const void*, size_t, size_t, size_t> clCommandFillBufferKHR;
Recorder<cl_mem, const void*, Triple, Triple> clCommandFillImageKHR;
Recorder<cl_kernel, cl_uint, Triple, Triple, Triple> clCommandNDRangeKernelKHR;
Recorder<void*, const void*, size_t> clCommandSVMMemcpyKHR;
Recorder<void*, const void*, size_t, size_t> clCommandSVMMemFillKHR;
cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr, cl_uint count, const cl_uint* types, const void** configs);

} // namespace khr
