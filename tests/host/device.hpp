#pragma once

#include "host/buffer.hpp"
#include "host/kernel.hpp"

#include <optional>
#include <string_view>

namespace host {

struct DeviceChoice {
    /// What OCL_ICD_VENDORS is set to; empty leaves it alone. The loader reads it once in a process.
    std::string vendors = {};
    /// A part of the platform's name; empty matches all.
    std::string platform = {};
    /// "cpu", "gpu" or "all".
    std::string type = "all";
    /// Which of the matching devices.
    size_t index = 0;
};

std::vector<cl_device_id> matchingDevices(const DeviceChoice& choice);
std::optional<cl_device_id> findDevice(const DeviceChoice& choice);
/// "platform: device".
std::string describe(cl_device_id device);

/// One device, with a context and an in-order queue of its own.
class Device {
public:
    explicit Device(cl_device_id id);

    cl_device_id id() const { return id_; }
    cl_platform_id platform() const { return info<cl_platform_id>(CL_DEVICE_PLATFORM); }
    const Context& context() const { return context_; }
    const Queue& queue() const { return queue_; }

    template <typename T>
    T info(cl_device_info name) const {
        return host::info<T>(clGetDeviceInfo, id_, name);
    }

    /// Whether the device reports an extension ("cl_khr_fp64") or an OpenCL C feature ("__opencl_c_images").
    bool supports(std::string_view name) const;

    /// A program that is not built yet.
    Program program(std::string_view source) const;
    /// Throws Error, with the log, if the build fails.
    Program build(std::string_view source, const std::string& options = {}) const;
    std::string buildLog(cl_program program) const;

    /// Builds a source that has one kernel.
    Kernel kernel(std::string_view source, const std::string& options = {}) const;
    Kernel kernel(const Program& program, const std::string& name) const { return {queue_, program, name}; }

    template <typename T>
    Buffer<T> buffer(const std::vector<T>& values, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
        return {queue_, copyToDevice(values.data(), values.size() * sizeof(T), flags), values.size()};
    }
    template <typename T>
    Buffer<T> buffer(size_t count, const T& value = {}) const {
        return buffer(std::vector<T>(count, value));
    }

    /// An image that starts as a copy of the pixels, if there are any.
    Memory image(const cl_image_format& format, const cl_image_desc& shape, const void* pixels = nullptr,
                 cl_mem_flags flags = CL_MEM_READ_WRITE) const;
    Memory image2D(const cl_image_format& format, size_t width, size_t height, const void* pixels = nullptr,
                   cl_mem_flags flags = CL_MEM_READ_WRITE) const;
    Sampler sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) const;

    void finish() const { check(clFinish(queue_)); }

private:
    Memory copyToDevice(const void* data, size_t bytes, cl_mem_flags flags) const;

    cl_device_id id_;
    Context context_;
    Queue queue_;
};

} // namespace host
