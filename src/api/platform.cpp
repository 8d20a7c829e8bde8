#include "api/platform.hpp"

#include "api/reply.hpp"
#include "cpu/device.hpp"
#include "cuda/device.hpp"

#include <array>

namespace weft::api {
namespace {

/// Every kind of device, in order of preference.
constexpr std::array families = {&cuda::family, &cpu::family};

/// The API is always this version. A device that lacks some of its SPIR-V reports an earlier one.
constexpr cl_version platformVersion = CL_MAKE_VERSION(3, 1, 0);

constexpr cl_name_version platformExtensions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_extended_versioning"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_semaphore"},
};

void checkDeviceType(cl_device_type type) {
    constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                     CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~known) == 0), CL_INVALID_DEVICE_TYPE,
            "{:#x} is not a device type", type);
}

/// Calls `take(family, most)` for each family that `type` may draw on; it returns how many devices it took.
template <typename Take>
void selectDevices(cl_device_type type, Take take) {
    checkDeviceType(type);
    std::size_t taken = 0;
    for (const DeviceFamily* family : families) {
        if (type & family->type)
            taken += take(*family, std::numeric_limits<std::size_t>::max());
        else if ((type & CL_DEVICE_TYPE_DEFAULT) && taken == 0)
            taken += take(*family, 1);
    }
    require(taken != 0, CL_DEVICE_NOT_FOUND, "there is no device of the type {:#x}", type);
}

std::size_t countDevices(cl_device_type type) {
    std::size_t total = 0;
    selectDevices(type, [&](const DeviceFamily& family, std::size_t most) {
        const std::size_t count = std::min(family.count(), most);
        total += count;
        return count;
    });
    return total;
}

void checkListing(cl_uint capacity, const void* items, const cl_uint* count) {
    require(!items || capacity != 0, CL_INVALID_VALUE, "num_entries is zero");
    require(items || count, CL_INVALID_VALUE, "neither the list nor its length is asked for");
}

void answer(const Reply& reply) {
    switch (reply.query()) {
    case CL_PLATFORM_PROFILE: return reply.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply.text(versionText(platformVersion));
    case CL_PLATFORM_NUMERIC_VERSION: return reply.as<cl_version>(platformVersion);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply.text("Weft");
    case CL_PLATFORM_EXTENSIONS: return reply.text(joinNames(platformExtensions, ' '));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply.list(platformExtensions);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.as<cl_ulong>(1);
    case CL_PLATFORM_SEMAPHORE_TYPES_KHR: return reply.as<cl_semaphore_type_khr>(CL_SEMAPHORE_TYPE_BINARY_KHR);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.text("WEFT");
    default: reply.unknown();
    }
}

} // namespace

std::string versionText(cl_version version) {
    return fmt::format("OpenCL {}.{} Weft " WEFT_VERSION, CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version));
}

cl_platform_id platform() {
    static HandleHeader instance = [] {
        dispatchTable = entryPoints();
        return HandleHeader{dispatchTable, CL_INVALID_PLATFORM};
    }();
    return reinterpret_cast<cl_platform_id>(&instance);
}

void checkPlatform(cl_platform_id handle) {
    if (handle != platform())
        failHandle(handle, CL_INVALID_PLATFORM, CL_INVALID_PLATFORM);
}

std::vector<Device*> devicesOfType(cl_device_type type) {
    std::vector<Device*> found;
    selectDevices(type, [&](const DeviceFamily& family, std::size_t most) {
        const auto devices = family.devices().first(std::min(family.devices().size(), most));
        found.insert(found.end(), devices.begin(), devices.end());
        return devices.size();
    });
    return found;
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    return guard(nullptr, [&] {
        checkListing(capacity, platforms, count);
        if (platforms)
            *platforms = platform();
        if (count)
            *count = 1;
    });
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id handle, cl_platform_info query, size_t capacity,
                                                        void* value, size_t* size) {
    return guard(nullptr, [&] {
        checkPlatform(handle ? handle : platform());
        answer({query, capacity, value, size});
    });
}

cl_int clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
    return guard(nullptr, [&] {
        checkPlatform(handle ? handle : platform());
        checkListing(capacity, devices, count);
        if (count)
            *count = 0;
        if (!devices) {
            *count = countDevices(type);
            return;
        }
        const auto handles = handlesOf(devicesOfType(type));
        std::copy_n(handles.begin(), std::min<std::size_t>(handles.size(), capacity), devices);
        if (count)
            *count = handles.size();
    });
}

cl_int clUnloadPlatformCompiler(cl_platform_id handle) {
    return guard(nullptr, [&] { checkPlatform(handle); });
}

cl_int clUnloadCompiler() {
    return CL_SUCCESS;
}

} // extern "C"

} // namespace weft::api
