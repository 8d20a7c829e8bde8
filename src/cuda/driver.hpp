// The few functions of the CUDA driver that Weft calls, declared here so that building needs no CUDA toolkit.
#pragma once

#include "core/heap.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::cuda {

enum class Status : int { Success = 0, OutOfMemory = 2, NotReady = 600 };

using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using LinkHandle = struct OpaqueLink*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using ReadyGraphHandle = struct OpaqueReadyGraph*;
using ArrayHandle = struct OpaqueArray*;
using TextureHandle = std::uint64_t;
using Uuid = std::array<char, 16>;

/// CUdevice_attribute.
enum class Attribute : int {
    MaxThreadsPerBlock = 1,
    WarpSize = 10,
    RegistersPerBlock = 12,
    ClockKilohertz = 13,
    Overlap = 15,
    Multiprocessors = 16,
    KernelTimeout = 17,
    Integrated = 18,
    ErrorCorrection = 32,
    PciBus = 33,
    PciDevice = 34,
    L2Bytes = 38,
    CopyEngines = 40,
    PciDomain = 50,
    CapabilityMajor = 75,
    CapabilityMinor = 76,
    MaxSharedBytes = 97,
};

/// CUfunction_attribute.
enum class FunctionAttribute : int { StaticSharedBytes = 1, MaxDynamicSharedBytes = 8 };
/// CUpointer_attribute.
enum class PointerAttribute : int { MemoryType = 2 };
/// CUmemorytype.
enum class MemoryType : int { Unknown = 0, Host = 1, Device = 2, Array = 3, Unified = 4 };
/// CUjit_option.
enum class LinkOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
/// CUjitInputType.
enum class LinkInput : int { Ptx = 1 };

/// Loading code and freeing memory wait for running kernels, and would otherwise spin.
inline constexpr unsigned sleepingContext = 4;
inline constexpr unsigned nonBlockingStream = 1;
inline constexpr unsigned portableMappedMemory = 3;
/// A capture that forbids nothing to other threads.
inline constexpr int relaxedCapture = 2;

/// CUDA_MEMCPY3D.
struct BoxCopy {
    struct Side {
        std::array<std::size_t, 4> origin{};
        MemoryType type = MemoryType::Unified;
        void* host = nullptr;
        core::Address address = 0;
        ArrayHandle array = nullptr;
        void* unused = nullptr;
        std::size_t rowPitch = 0;
        std::size_t rowsPerSlice = 0;
    };

    Side from;
    Side to;
    std::size_t bytes = 0;
    std::size_t rows = 0;
    std::size_t slices = 0;
};

/// CUarray_format.
enum class ChannelFormat : int { None = 0, U8 = 1, U16 = 2, S8 = 8, S16 = 9, Half = 0x10, Float = 0x20 };
/// CUaddress_mode.
enum class AddressMode : int { Wrap, Clamp, Mirror, Border };

/// CUDA_ARRAY3D_DESCRIPTOR. A plane has the depth 0.
struct ArrayShape {
    std::array<std::size_t, 3> size{};
    ChannelFormat format = ChannelFormat::None;
    unsigned channels = 0;
    unsigned flags = 0;
};

/// CUDA_RESOURCE_DESC, for an array or for rows in ordinary device memory.
struct TextureSource {
    enum Kind : int { Array = 0, Rows = 3 };

    Kind kind = Array;
    /// An array's handle stands for its address, and the rest is then zero.
    core::Address address = 0;
    ChannelFormat format = ChannelFormat::None;
    unsigned channels = 0;
    std::size_t width = 0;
    std::size_t height = 0;
    std::size_t rowPitch = 0;
    std::array<int, 24> unused{};
};

/// CUDA_TEXTURE_DESC.
struct TextureSampling {
    static constexpr unsigned normalizedCoordinates = 2;

    std::array<AddressMode, 3> modes{};
    int linear = 1;
    unsigned flags = 0;
    std::array<int, 21> unused{};
};

// FUNCTION(member, symbol, parameters...)
#define WEFT_CUDA_FUNCTIONS(FUNCTION)                                                                                  \
    FUNCTION(init, cuInit, unsigned)                                                                                   \
    FUNCTION(version, cuDriverGetVersion, int*)                                                                        \
    FUNCTION(errorText, cuGetErrorString, Status, const char**)                                                        \
    FUNCTION(deviceCount, cuDeviceGetCount, int*)                                                                      \
    FUNCTION(device, cuDeviceGet, int*, int)                                                                           \
    FUNCTION(deviceName, cuDeviceGetName, char*, int, int)                                                             \
    FUNCTION(deviceUuid, cuDeviceGetUuid_v2, Uuid*, int)                                                               \
    FUNCTION(deviceBytes, cuDeviceTotalMem_v2, std::size_t*, int)                                                      \
    FUNCTION(deviceAttribute, cuDeviceGetAttribute, int*, Attribute, int)                                              \
    FUNCTION(createContext, cuCtxCreate_v2, ContextHandle*, unsigned, int)                                             \
    FUNCTION(pushContext, cuCtxPushCurrent_v2, ContextHandle)                                                          \
    FUNCTION(popContext, cuCtxPopCurrent_v2, ContextHandle*)                                                           \
    FUNCTION(allocate, cuMemAlloc_v2, core::Address*, std::size_t)                                                     \
    FUNCTION(free, cuMemFree_v2, core::Address)                                                                        \
    FUNCTION(allocatePinned, cuMemHostAlloc, void**, std::size_t, unsigned)                                            \
    FUNCTION(freePinned, cuMemFreeHost, void*)                                                                         \
    FUNCTION(pointerAttributes, cuPointerGetAttributes, unsigned, PointerAttribute*, void**, core::Address)            \
    FUNCTION(copy, cuMemcpyAsync, core::Address, core::Address, std::size_t, StreamHandle)                             \
    FUNCTION(copyBox, cuMemcpy3DAsync_v2, const BoxCopy*, StreamHandle)                                                \
    FUNCTION(fillBytes, cuMemsetD8Async, core::Address, std::uint8_t, std::size_t, StreamHandle)                       \
    FUNCTION(fillWords, cuMemsetD32Async, core::Address, std::uint32_t, std::size_t, StreamHandle)                     \
    FUNCTION(fillByteRows, cuMemsetD2D8Async, core::Address, std::size_t, std::uint8_t, std::size_t, std::size_t,      \
             StreamHandle)                                                                                             \
    FUNCTION(fillWordRows, cuMemsetD2D32Async, core::Address, std::size_t, std::uint32_t, std::size_t, std::size_t,    \
             StreamHandle)                                                                                             \
    FUNCTION(createStream, cuStreamCreate, StreamHandle*, unsigned)                                                    \
    FUNCTION(destroyStream, cuStreamDestroy_v2, StreamHandle)                                                          \
    FUNCTION(queryStream, cuStreamQuery, StreamHandle)                                                                 \
    FUNCTION(awaitStream, cuStreamSynchronize, StreamHandle)                                                           \
    FUNCTION(followEvent, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                      \
    FUNCTION(writeWord, cuStreamWriteValue32_v2, StreamHandle, core::Address, std::uint32_t, unsigned)                 \
    FUNCTION(createEvent, cuEventCreate, EventHandle*, unsigned)                                                       \
    FUNCTION(destroyEvent, cuEventDestroy_v2, EventHandle)                                                             \
    FUNCTION(recordEvent, cuEventRecord, EventHandle, StreamHandle)                                                    \
    FUNCTION(queryEvent, cuEventQuery, EventHandle)                                                                    \
    FUNCTION(awaitEvent, cuEventSynchronize, EventHandle)                                                              \
    FUNCTION(elapsedMilliseconds, cuEventElapsedTime, float*, EventHandle, EventHandle)                                \
    FUNCTION(beginCapture, cuStreamBeginCapture_v2, StreamHandle, int)                                                 \
    FUNCTION(endCapture, cuStreamEndCapture, StreamHandle, GraphHandle*)                                               \
    FUNCTION(destroyGraph, cuGraphDestroy, GraphHandle)                                                                \
    FUNCTION(readyGraph, cuGraphInstantiateWithFlags, ReadyGraphHandle*, GraphHandle, unsigned long long)              \
    FUNCTION(destroyReadyGraph, cuGraphExecDestroy, ReadyGraphHandle)                                                  \
    FUNCTION(launchGraph, cuGraphLaunch, ReadyGraphHandle, StreamHandle)                                               \
    FUNCTION(createArray, cuArray3DCreate_v2, ArrayHandle*, const ArrayShape*)                                         \
    FUNCTION(destroyArray, cuArrayDestroy, ArrayHandle)                                                                \
    FUNCTION(createTexture, cuTexObjectCreate, TextureHandle*, const TextureSource*, const TextureSampling*,           \
             const void*)                                                                                              \
    FUNCTION(destroyTexture, cuTexObjectDestroy, TextureHandle)                                                        \
    FUNCTION(createLink, cuLinkCreate_v2, unsigned, LinkOption*, void**, LinkHandle*)                                  \
    FUNCTION(addToLink, cuLinkAddData_v2, LinkHandle, LinkInput, const void*, std::size_t, const char*, unsigned,      \
             LinkOption*, void**)                                                                                      \
    FUNCTION(completeLink, cuLinkComplete, LinkHandle, void**, std::size_t*)                                           \
    FUNCTION(destroyLink, cuLinkDestroy, LinkHandle)                                                                   \
    FUNCTION(loadModule, cuModuleLoadData, ModuleHandle*, const void*)                                                 \
    FUNCTION(unloadModule, cuModuleUnload, ModuleHandle)                                                               \
    FUNCTION(findFunction, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                            \
    FUNCTION(functionAttribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)                           \
    FUNCTION(setFunctionAttribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)                         \
    FUNCTION(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,       \
             unsigned, StreamHandle, const void**, void**)

struct Driver {
#define WEFT_DECLARE(member, symbol, ...) Status (*(member))(__VA_ARGS__) = nullptr;
    WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

/// Opens libcuda.so.1, without initialising CUDA. False if it is missing, or older than CUDA 11.7.
bool driverInstalled();

/// The table, once driverInstalled() has said yes.
const Driver& driver();

/// Throws CL_OUT_OF_RESOURCES with CUDA's account of a failure. `action` completes "the GPU failed to".
void check(Status status, std::string_view action);

} // namespace weft::cuda
