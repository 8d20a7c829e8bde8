#include "cuda/description.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

namespace weft::cuda {
namespace {

// Queries of cl_nv_device_attribute_query that NVIDIA's driver answers but Khronos's headers do not name.
constexpr cl_device_info copyEnginesQuery = 0x4007;
constexpr cl_device_info pciBusQuery = 0x4008;
constexpr cl_device_info pciSlotQuery = 0x4009;
constexpr cl_device_info pciDomainQuery = 0x400a;

void addExtension(core::DeviceInfo& info, std::string_view name) {
    cl_name_version& extension = info.extensions.emplace_back(cl_name_version{CL_MAKE_VERSION(1, 0, 0), {}});
    name.copy(extension.name, sizeof extension.name - 1);
}

/// Host and shared allocations are pinned host memory, which has no atomics that both sides see as such.
void addUnifiedMemory(core::DeviceInfo& info) {
    using Capabilities = cl_device_unified_shared_memory_capabilities_intel;
    constexpr Capabilities access = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
    info.extensions.push_back({CL_MAKE_VERSION(1, 1, 0), "cl_intel_unified_shared_memory"});
    info.answer<Capabilities>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
                              access | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL);
    info.answer(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, access);
    info.answer(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, access);
    info.answer(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, access);
    info.answer<Capabilities>(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, 0);
}

void answerNvidiaQueries(core::DeviceInfo& info, const Context& context) {
    const auto answer = [&](cl_device_info query, Attribute attribute) {
        info.answer<cl_uint>(query, context.attribute(attribute));
    };
    answer(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, Attribute::CapabilityMajor);
    answer(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, Attribute::CapabilityMinor);
    answer(CL_DEVICE_REGISTERS_PER_BLOCK_NV, Attribute::RegistersPerBlock);
    answer(CL_DEVICE_WARP_SIZE_NV, Attribute::WarpSize);
    answer(CL_DEVICE_GPU_OVERLAP_NV, Attribute::Overlap);
    answer(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, Attribute::KernelTimeout);
    answer(CL_DEVICE_INTEGRATED_MEMORY_NV, Attribute::Integrated);
    answer(copyEnginesQuery, Attribute::CopyEngines);
    answer(pciBusQuery, Attribute::PciBus);
    answer(pciDomainQuery, Attribute::PciDomain);
    // The slot holds the PCI device above three bits for its function.
    info.answer<cl_uint>(pciSlotQuery, context.attribute(Attribute::PciDevice) << 3);
}

void addIdentity(core::DeviceInfo& info, int device, const Context& context) {
    addExtension(info, "cl_khr_pci_bus_info");
    const auto number = [&](Attribute attribute) { return static_cast<cl_uint>(context.attribute(attribute)); };
    info.answer(CL_DEVICE_PCI_BUS_INFO_KHR,
                cl_device_pci_bus_info_khr{number(Attribute::PciDomain), number(Attribute::PciBus),
                                           number(Attribute::PciDevice), 0});

    Uuid uuid{};
    check(driver().deviceUuid(&uuid, device), "describe itself");
    info.addIdentity({uuid.begin(), uuid.end()}, "Weft on CUDA");
}

} // namespace

Gpu describeGpu(const Context& context) {
    int version = 0;
    check(driver().version(&version), "describe itself");
    const auto number = [&](Attribute attribute) { return static_cast<unsigned>(context.attribute(attribute)); };
    return {.capability = number(Attribute::CapabilityMajor) * 10 + number(Attribute::CapabilityMinor),
            .driverVersion = static_cast<unsigned>(version),
            .multiprocessors = number(Attribute::Multiprocessors)};
}

core::DeviceInfo describeAnyGpu() {
    core::DeviceInfo info;
    info.type = CL_DEVICE_TYPE_GPU;
    info.nvidiaDialect = true;
    info.spirv = true;
    addUnifiedMemory(info);
    for (const char* name : {"cl_nv_compiler_options", "cl_nv_device_attribute_query", "cl_nv_pragma_unroll"})
        addExtension(info, name);
    info.maxGroupSize = maxBlockThreads;
    std::ranges::copy(maxBlock, info.maxLocalSize.begin());
    info.maxGroups = maxGrid;
    return info;
}

core::DeviceInfo describeDevice(int device, const Context& context) {
    std::array<char, 256> name{};
    check(driver().deviceName(name.data(), name.size() - 1, device), "describe itself");
    std::size_t bytes = 0;
    check(driver().deviceBytes(&bytes, device), "describe itself");
    const Gpu gpu = describeGpu(context);

    core::DeviceInfo info = describeAnyGpu();
    info.name = name.data();
    info.vendor = "NVIDIA Corporation";
    info.vendorId = 0x10de;
    info.computeUnits = gpu.multiprocessors;
    info.clockMegahertz = context.attribute(Attribute::ClockKilohertz) / 1000;
    info.errorCorrection = context.attribute(Attribute::ErrorCorrection) != 0;

    info.globalBytes = bytes;
    // The context and the kernels' stacks need some of the memory.
    info.maxAllocationBytes = bytes / 8 * 7;
    info.cacheBytes = context.attribute(Attribute::L2Bytes);
    info.cacheLineBytes = 128;
    info.localBytes = context.attribute(Attribute::MaxSharedBytes) - gpu.localPadding();
    info.localMemoryType = CL_LOCAL;
    // Constant buffers lie in global memory, and are read through the read-only cache.
    info.constantBytes = std::size_t{64} << 20;
    info.parameterBytes = gpu.hasLargeParameters() ? 8192 : 1024;

    info.maxGroupSize = context.attribute(Attribute::MaxThreadsPerBlock);

    // It promises that sub-groups progress independently, and narrow ones share a warp.
    if (gpu.capability >= 70)
        addExtension(info, "cl_khr_subgroups");

    answerNvidiaQueries(info, context);
    addIdentity(info, device, context);
    return info;
}

} // namespace weft::cuda
