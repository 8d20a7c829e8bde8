#include "core/device.hpp"

#include "core/features.hpp"
#include "core/host_memory.hpp"
#include "support/error.hpp"

#include <CL/cl_ext.h>

namespace weft::core {

void DeviceInfo::addIdentity(std::string deviceId, std::string driverId) {
    extensions.push_back({CL_MAKE_VERSION(1, 0, 0), "cl_khr_device_uuid"});
    (extensionQueries[CL_DEVICE_UUID_KHR] = std::move(deviceId)).resize(CL_UUID_SIZE_KHR);
    (extensionQueries[CL_DRIVER_UUID_KHR] = std::move(driverId)).resize(CL_UUID_SIZE_KHR);
    // The rest have a meaning only on Windows.
    answer(CL_DEVICE_LUID_VALID_KHR, cl_bool{CL_FALSE});
    answer(CL_DEVICE_LUID_KHR, std::array<cl_uchar, CL_LUID_SIZE_KHR>{});
    answer(CL_DEVICE_NODE_MASK_KHR, cl_uint{0});
}

Device::Device(DeviceInfo info, Ref<Device> parent, std::vector<cl_device_partition_property> partition)
    : info_(std::move(info)), parent_(std::move(parent)), partition_(std::move(partition)) {
    if (!parent_)
        retainForUser();
}

Device::~Device() = default;

Heap& Device::pinnedHeap() {
    return hostHeap();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a divisible device keeps it
Ref<Device> Device::divide(cl_uint /*computeUnits*/, std::vector<cl_device_partition_property> /*partition*/) {
    fail(CL_INVALID_VALUE, "{} cannot be partitioned", info_.name);
}

std::vector<cl_name_version> Device::extensions() const {
    std::vector all(commonExtensions().begin(), commonExtensions().end());
    if (info_.spirv)
        all.insert(all.end(), spirvExtensions().begin(), spirvExtensions().end());
    all.insert(all.end(), info_.extensions.begin(), info_.extensions.end());
    return all;
}

const std::string& Device::extensionNames() const {
    std::call_once(namesJoined_, [&] {
        std::string names;
        for (const cl_name_version& extension : extensions())
            names.append(names.empty() ? "" : " ").append(extension.name);
        extensionNames_ = std::move(names);
    });
    return extensionNames_;
}

compiler::Dialect Device::dialect() const {
    compiler::Dialect dialect;
    dialect.nvidia = info_.nvidiaDialect;
    dialect.version = 300 + 10 * CL_VERSION_MINOR(apiVersion(info_));
    for (const cl_name_version& extension : extensions())
        dialect.features.emplace_back(extension.name);
    for (const cl_name_version& feature : languageFeatures(info_))
        dialect.features.emplace_back(feature.name);
    return dialect;
}

void Device::transfer(const Copy& copy) {
    if (sharesHostMemory())
        return copyOnHost(copy, info_.computeUnits);
    const std::scoped_lock lock(transferMutex_);
    if (!transferStream_)
        transferStream_ = createStream();
    transferStream_->copy(copy);
    transferStream_->synchronize();
}

} // namespace weft::core
