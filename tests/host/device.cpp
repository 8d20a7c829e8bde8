#include "host/device.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>

namespace host {
namespace {

std::vector<cl_platform_id> platforms() {
    cl_uint count = 0;
    const cl_int status = clGetPlatformIDs(0, nullptr, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return {};
    check(status);
    std::vector<cl_platform_id> all(count);
    check(clGetPlatformIDs(count, all.data(), nullptr));
    return all;
}

std::vector<cl_device_id> devicesOf(cl_platform_id platform, cl_device_type type) {
    cl_uint count = 0;
    const cl_int status = clGetDeviceIDs(platform, type, 0, nullptr, &count);
    if (status == CL_DEVICE_NOT_FOUND)
        return {};
    check(status);
    std::vector<cl_device_id> all(count);
    check(clGetDeviceIDs(platform, type, count, all.data(), nullptr));
    return all;
}

cl_device_type deviceType(const std::string& name) {
    if (name == "cpu")
        return CL_DEVICE_TYPE_CPU;
    return name == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL;
}

std::string platformName(cl_platform_id platform) {
    return info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

} // namespace

std::vector<cl_device_id> matchingDevices(const DeviceChoice& choice) {
    if (!choice.vendors.empty())
        setenv("OCL_ICD_VENDORS", choice.vendors.c_str(), 1);
    std::vector<cl_device_id> matches;
    for (cl_platform_id platform : platforms())
        if (platformName(platform).find(choice.platform) != std::string::npos)
            std::ranges::copy(devicesOf(platform, deviceType(choice.type)), std::back_inserter(matches));
    return matches;
}

std::optional<cl_device_id> findDevice(const DeviceChoice& choice) {
    const std::vector<cl_device_id> matches = matchingDevices(choice);
    return choice.index < matches.size() ? std::optional(matches[choice.index]) : std::nullopt;
}

std::string describe(cl_device_id device) {
    return platformName(info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM)) + ": " +
           info<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME);
}

Device::Device(cl_device_id id)
    : id_(id), context_(create<Context>(clCreateContext, nullptr, 1, &id_, nullptr, nullptr)),
      queue_(create<Queue>(clCreateCommandQueue, context_, id_, 0)) {}

bool Device::supports(std::string_view name) const {
    if (name.starts_with("cl_"))
        return (" " + info<std::string>(CL_DEVICE_EXTENSIONS) + " ").find(" " + std::string(name) + " ") !=
               std::string::npos;
    if (info<std::string>(CL_DEVICE_VERSION) < "OpenCL 3")
        return name == "__opencl_c_images" && info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE;
    return std::ranges::any_of(info<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_FEATURES),
                               [&](const cl_name_version& feature) { return name == feature.name; });
}

Program Device::program(std::string_view source) const {
    const char* text = source.data();
    const size_t length = source.size();
    return create<Program>(clCreateProgramWithSource, context_, 1, &text, &length);
}

Program Device::build(std::string_view source, const std::string& options) const {
    Program built = program(source);
    if (const cl_int status = clBuildProgram(built, 1, &id_, options.c_str(), nullptr, nullptr); status != CL_SUCCESS)
        throw Error(status, buildLog(built));
    return built;
}

std::string Device::buildLog(cl_program program) const {
    return host::info<std::string>(clGetProgramBuildInfo, program, id_, CL_PROGRAM_BUILD_LOG);
}

Kernel Device::kernel(std::string_view source, const std::string& options) const {
    return {queue_, build(source, options)};
}

Memory Device::copyToDevice(const void* data, size_t bytes, cl_mem_flags flags) const {
    return create<Memory>(clCreateBuffer, context_, flags | CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data));
}

Memory Device::image(const cl_image_format& format, const cl_image_desc& shape, const void* pixels,
                     cl_mem_flags flags) const {
    if (pixels)
        flags |= CL_MEM_COPY_HOST_PTR;
    return create<Memory>(clCreateImage, context_, flags, &format, &shape, const_cast<void*>(pixels));
}

Memory Device::image2D(const cl_image_format& format, size_t width, size_t height, const void* pixels,
                       cl_mem_flags flags) const {
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = height;
    return image(format, shape, pixels, flags);
}

Sampler Device::sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) const {
    return create<Sampler>(clCreateSampler, context_, normalized ? CL_TRUE : CL_FALSE, addressing, filter);
}

} // namespace host
