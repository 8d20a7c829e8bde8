#include "api/boundary.hpp"
#include "support/clock.hpp"

namespace weft::api {
namespace {

/// How many compute units each sub-device gets, and the properties that say so, with their terminator.
struct Partition {
    std::vector<cl_uint> units;
    std::vector<cl_device_partition_property> properties;
};

Partition readPartition(const Device& device, const cl_device_partition_property* properties) {
    requirePointer(properties, "properties");
    require(device.divisible(), CL_INVALID_VALUE, "the device cannot be partitioned");
    const cl_device_partition_property available = device.info().computeUnits;
    const auto checkCount = [&](cl_device_partition_property units, cl_device_partition_property most) {
        require(units > 0 && units <= most, CL_INVALID_DEVICE_PARTITION_COUNT,
                "a sub-device asks for {} compute units, and {} are left", units, most);
    };

    Partition partition;
    const cl_device_partition_property* next = properties + 1;
    if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
        require(*next != 0, CL_INVALID_VALUE, "a sub-device needs at least one compute unit");
        checkCount(*next, available);
        require(*next != available, CL_DEVICE_PARTITION_FAILED,
                "a sub-device of {} compute units would be the whole device", available);
        partition.units.assign(available / *next, *next);
    } else {
        require(properties[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE,
                "the partition scheme {:#x} is not supported", properties[0]);
        for (auto left = available; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *next++) {
            checkCount(*next, left);
            partition.units.push_back(*next);
        }
        require(!partition.units.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    }
    partition.properties.assign(properties, next + 1);
    partition.properties.push_back(0);
    return partition;
}

bool isRootDevice(cl_device_id handle) {
    return isHandle(handle, Device::invalid) && !as<Device>(handle).parent();
}

} // namespace

extern "C" {

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property* properties, cl_uint capacity,
                          cl_device_id* devices, cl_uint* count) {
    return guard(handle, [&] {
        auto& device = as<Device>(handle);
        const Partition partition = readPartition(device, properties);
        if (devices) {
            require(capacity >= partition.units.size(), CL_INVALID_VALUE, "there are {} sub-devices, and room for {}",
                    partition.units.size(), capacity);
            std::vector<Ref<Device>> parts;
            parts.reserve(partition.units.size());
            for (const cl_uint units : partition.units)
                parts.push_back(device.divide(units, partition.properties));
            std::ranges::transform(parts, devices, publish<Device>);
        }
        if (count)
            *count = partition.units.size();
    });
}

cl_int clRetainDevice(cl_device_id handle) {
    return isRootDevice(handle) ? CL_SUCCESS : retain<Device>(handle);
}

cl_int clReleaseDevice(cl_device_id handle) {
    return isRootDevice(handle) ? CL_SUCCESS : release<Device>(handle);
}

cl_int clGetDeviceAndHostTimer(cl_device_id handle, cl_ulong* deviceTime, cl_ulong* hostTime) {
    return guard(handle, [&] {
        as<Device>(handle);
        requirePointer(deviceTime, "device_timestamp");
        requirePointer(hostTime, "host_timestamp");
        *deviceTime = *hostTime = nanoseconds();
    });
}

cl_int clGetHostTimer(cl_device_id handle, cl_ulong* hostTime) {
    return guard(handle, [&] {
        as<Device>(handle);
        requirePointer(hostTime, "host_timestamp");
        *hostTime = nanoseconds();
    });
}

} // extern "C"

} // namespace weft::api
