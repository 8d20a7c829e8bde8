#include "cpu/device.hpp"

#include "core/host_memory.hpp"
#include "cpu/check/stream.hpp"
#include "cpu/codegen/backend.hpp"
#include "cpu/processor.hpp"
#include "cpu/stream.hpp"
#include "support/debugging.hpp"
#include "support/digest.hpp"
#include "support/machine.hpp"

#include <CL/cl_ext.h>

namespace weft::cpu {
namespace {

void addExtensions(core::DeviceInfo& info) {
    // Every kind of unified allocation is plain memory here, so each has every capability.
    const cl_device_unified_shared_memory_capabilities_intel everything =
        CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    info.extensions.push_back({CL_MAKE_VERSION(1, 1, 0), "cl_intel_unified_shared_memory"});
    for (cl_device_info query = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
         query <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL; ++query)
        info.answer(query, everything);
    info.addIdentity(digest(info.vendor + info.name), "Weft on the CPU");
}

core::DeviceInfo describe() {
    const Processor processor = identifyProcessor();
    core::DeviceInfo info;
    info.type = CL_DEVICE_TYPE_CPU;
    info.name = processor.name;
    info.vendor = processor.vendor;
    info.vendorId = processor.vendorId;
    info.computeUnits = usableThreads();
    info.clockMegahertz = processor.megahertz;
    info.vectorBytes = vectorBytes();

    info.globalBytes = usableMemoryBytes();
    info.maxAllocationBytes = info.globalBytes / 8 * 7 / 4096 * 4096;
    info.cacheBytes = lastCacheBytes();
    info.localBytes = std::size_t{256} << 10;
    info.constantBytes = std::min<cl_ulong>(info.maxAllocationBytes, std::size_t{64} << 20);
    info.parameterBytes = 4096;

    info.maxGroupSize = 4096;
    info.maxLocalSize = {4096, 4096, 4096};
    info.spirv = true;
    addExtensions(info);
    return info;
}

/// A sub-device differs only in how many threads a command may use.
class Device final : public core::Device {
public:
    using core::Device::Device;

    [[nodiscard]] const core::Backend& backend() const override { return cpu::backend(); }
    core::Heap& heap() override { return core::hostHeap(); }
    std::unique_ptr<core::Stream> createStream() override {
        return checking() ? std::make_unique<CheckingStream>(info().computeUnits)
                          : std::make_unique<Stream>(info().computeUnits);
    }

    [[nodiscard]] bool divisible() const override { return info().computeUnits > 1; }

    core::Ref<core::Device> divide(cl_uint computeUnits, std::vector<cl_device_partition_property> partition) override {
        core::DeviceInfo part = info();
        part.computeUnits = computeUnits;
        return core::make<Device>(std::move(part), this, std::move(partition));
    }
};

std::span<core::Device* const> devices() {
    static core::Device* const device = new Device(describe());
    return {&device, 1};
}

} // namespace

const core::DeviceFamily family = {CL_DEVICE_TYPE_CPU, [] { return std::size_t{1}; }, devices};

} // namespace weft::cpu
