// The interface between core and a device: what it is, its memory, its streams and its code generator.
#pragma once

#include "compiler/build.hpp"
#include "core/heap.hpp"
#include "core/object.hpp"
#include "core/program_code.hpp"
#include "core/stream.hpp"

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace weft::core {

/// What differs between devices. The rest of clGetDeviceInfo's answers are the same for all.
struct DeviceInfo {
    cl_device_type type = 0;
    std::string name;
    std::string vendor;
    cl_uint vendorId = 0;
    cl_uint computeUnits = 1;
    cl_uint clockMegahertz = 0;
    bool errorCorrection = false;
    /// The width of a vector register, or 4 where one work-item has a lane to itself.
    cl_uint vectorBytes = 4;

    cl_ulong globalBytes = 0;
    cl_ulong maxAllocationBytes = 0;
    cl_ulong cacheBytes = 0;
    cl_uint cacheLineBytes = 64;
    cl_ulong localBytes = 0;
    cl_device_local_mem_type localMemoryType = CL_GLOBAL;
    cl_ulong constantBytes = 0;
    /// The arguments' share of a launch block.
    std::size_t parameterBytes = 1024;
    std::size_t maxImage2DSize = 16384;
    std::size_t maxImage3DSize = 2048;

    std::size_t maxGroupSize = 1;
    std::array<std::size_t, 3> maxLocalSize = {1, 1, 1};
    /// The size that core aims for when the application leaves it open.
    std::size_t preferredGroupSize = 256;
    /// A launch with more groups than this along a dimension is split into parts.
    std::array<std::uint64_t, 3> maxGroups = {noLimit, noLimit, noLimit};

    /// Extensions beyond those that core/features.cpp gives every device.
    std::vector<cl_name_version> extensions;
    /// The bytes that answer those extensions' device queries.
    std::map<cl_device_info, std::string> extensionQueries;
    /// Inline PTX and the -cl-nv-* options.
    bool nvidiaDialect = false;
    /// Whether it takes SPIR-V, where a translator is installed.
    bool spirv = false;

    template <typename T>
    void answer(cl_device_info query, const T& value) {
        extensionQueries[query].assign(reinterpret_cast<const char*>(&value), sizeof value);
    }
    /// Adds cl_khr_device_uuid. Each id is padded to its 16 bytes.
    void addIdentity(std::string deviceId, std::string driverId);

    static constexpr std::uint64_t noLimit = std::numeric_limits<std::uint64_t>::max();
};

/// A root device lives as long as the process. Every method is thread-safe.
///
/// Constructing one should be cheap, since programs list devices that they never use: set up the hardware in heap()
/// and createStream().
class Device : public Object<cl_device_id, CL_INVALID_DEVICE> {
public:
    explicit Device(DeviceInfo info, Ref<Device> parent = {}, std::vector<cl_device_partition_property> partition = {});
    ~Device() override;

    [[nodiscard]] virtual const Backend& backend() const = 0;
    /// Where its buffers live: hostHeap() for a device that works in the host's memory.
    virtual Heap& heap() = 0;
    /// Host memory that it transfers to and from at full speed, for CL_MEM_ALLOC_HOST_PTR and mappings.
    virtual Heap& pinnedHeap();
    virtual std::unique_ptr<Stream> createStream() = 0;

    [[nodiscard]] virtual bool divisible() const { return false; }
    /// A sub-device with that many of the compute units, which reports `partition` as its origin.
    virtual Ref<Device> divide(cl_uint computeUnits, std::vector<cl_device_partition_property> partition);

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] Device* parent() const { return parent_.get(); }
    [[nodiscard]] std::span<const cl_device_partition_property> partition() const { return partition_; }
    [[nodiscard]] bool sharesHostMemory() const { return info_.type == CL_DEVICE_TYPE_CPU; }
    [[nodiscard]] std::vector<cl_name_version> extensions() const;
    /// Separated by spaces. Programs ask for this again and again.
    [[nodiscard]] const std::string& extensionNames() const;
    [[nodiscard]] compiler::Dialect dialect() const;

    /// A sub-device runs its parent's code.
    RecentPrograms& recentPrograms() { return parent_ ? parent_->recentPrograms() : recentPrograms_; }

    /// Copies now, outside any queue, and returns when it is done.
    void transfer(const Copy& copy);

private:
    DeviceInfo info_;
    Ref<Device> parent_;
    std::vector<cl_device_partition_property> partition_;
    mutable std::once_flag namesJoined_;
    mutable std::string extensionNames_;
    RecentPrograms recentPrograms_;
    std::mutex transferMutex_;
    std::unique_ptr<Stream> transferStream_;
};

/// The devices of one type. api/platform.cpp lists the families.
struct DeviceFamily {
    cl_device_type type;
    /// How many there are. ICD loaders ask this of every driver, so it must leave the process as it is.
    std::size_t (*count)();
    /// Finds them on the first call.
    std::span<Device* const> (*devices)();
};

} // namespace weft::core
