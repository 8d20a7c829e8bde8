// Extensions' functions, and command buffers.
#pragma once

#include "../../src/support/newer_api.hpp"
#include "host/device.hpp"

#include <memory>

namespace host {

template <typename Function>
Function* extensionFunction(const Device& device, const std::string& name) {
    const std::string unqualified = name.substr(name.find("cl"));
    void* address = clGetExtensionFunctionAddressForPlatform(device.platform(), unqualified.c_str());
    if (!address)
        throw Error(CL_INVALID_OPERATION, "the platform lacks " + unqualified);
    return reinterpret_cast<Function*>(address);
}

/// The function of that name on a device's platform: `HOST_EXTENSION(device, khr::clCommandFillBufferKHR)(...)`.
#define HOST_EXTENSION(device, name) ::host::extensionFunction<decltype(name)>(device, #name)

/// The same on the device() in scope.
#define EXTENSION(name) HOST_EXTENSION(device(), name)

/// A command buffer for a device's own queue. Copies share it. Property lists have no terminator.
class CommandBuffer {
public:
    explicit CommandBuffer(const Device& device, std::vector<cl_properties> properties = {})
        : device_(device), enqueue_(HOST_EXTENSION(device, clEnqueueCommandBufferKHR)),
          handle_(create<cl_command_buffer_khr>(HOST_EXTENSION(device, clCreateCommandBufferKHR), 1,
                                                device.queue().address(), terminated(properties)),
                  HOST_EXTENSION(device, clReleaseCommandBufferKHR)) {}

    operator cl_command_buffer_khr() const { return handle_.get(); }

    /// Records a launch, with the arguments that the kernel has now.
    void launch(cl_kernel kernel, const Range& range, std::vector<cl_properties> properties = {},
                cl_mutable_command_khr* command = nullptr) const {
        const auto given = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
        check(HOST_EXTENSION(device_, khr::clCommandNDRangeKernelKHR)(
            *this, nullptr, terminated(properties), kernel, range.global.size(), given(range.offset),
            given(range.global), given(range.local), 0, nullptr, nullptr, command));
    }

    void finalize() const { check(HOST_EXTENSION(device_, clFinalizeCommandBufferKHR)(*this)); }

    /// On its own queue, unless another is given.
    void enqueue(cl_command_queue queue = nullptr, cl_event after = nullptr, cl_event* event = nullptr) const {
        check(enqueue_(queue ? 1 : 0, queue ? &queue : nullptr, *this, after ? 1 : 0, after ? &after : nullptr, event));
    }

private:
    static const cl_properties* terminated(std::vector<cl_properties>& properties) {
        if (properties.empty())
            return nullptr;
        properties.push_back(0);
        return properties.data();
    }

    const Device& device_;
    decltype(clEnqueueCommandBufferKHR)* enqueue_;
    std::shared_ptr<_cl_command_buffer_khr> handle_;
};

} // namespace host
