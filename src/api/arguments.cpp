#include "api/arguments.hpp"

#include "api/memory.hpp"
#include "core/sampler.hpp"

#include <cstring>

namespace weft::api {
namespace {

using compiler::ArgumentInfo;
using compiler::ArgumentKind;

/// The handle that an argument's value points to; null if there is no value.
template <typename Handle>
Handle handleIn(std::size_t bytes, const void* value) {
    require(bytes == sizeof(Handle), CL_INVALID_ARG_SIZE, "a handle takes {} bytes, not {}", sizeof(Handle), bytes);
    Handle handle = nullptr;
    if (value)
        std::memcpy(static_cast<void*>(&handle), value, sizeof(Handle));
    return handle;
}

Memory& imageArgument(const Kernel& kernel, const ArgumentInfo& parameter, cl_mem handle) {
    auto& image = within<Memory>(kernel.context(), handle);
    require(image.type() == parameter.imageType, CL_INVALID_MEM_OBJECT, "the memory object is not an {}",
            parameter.typeName);
    require(parameter.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY || (image.flags() & CL_MEM_WRITE_ONLY) == 0,
            CL_INVALID_ARG_VALUE, "the kernel reads the image, which is CL_MEM_WRITE_ONLY");
    require(parameter.accessQualifier != CL_KERNEL_ARG_ACCESS_WRITE_ONLY || (image.flags() & CL_MEM_READ_ONLY) == 0,
            CL_INVALID_ARG_VALUE, "the kernel writes the image, which is CL_MEM_READ_ONLY");
    return image;
}

Memory& pipeArgument(const Kernel& kernel, cl_mem handle) {
    auto& pipe = within<Memory>(kernel.context(), handle);
    require(pipe.type() == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
    return pipe;
}

void checkQueueArgument(const Kernel& kernel, cl_command_queue handle) {
    const auto& queue = as<Queue>(handle, CL_INVALID_DEVICE_QUEUE);
    require(queue.onDevice() && &queue.context() == &kernel.context(), CL_INVALID_DEVICE_QUEUE,
            "the queue is not an on-device queue of the kernel's context");
}

void assign(Kernel& kernel, cl_uint index, const ArgumentInfo& parameter, std::size_t bytes, const void* value) {
    switch (parameter.kind) {
    case ArgumentKind::Value:
        if (parameter.isQueue)
            checkQueueArgument(kernel, handleIn<cl_command_queue>(bytes, value));
        require(bytes == parameter.size, CL_INVALID_ARG_SIZE, "{} takes {} bytes, not {}", parameter.typeName,
                parameter.size, bytes);
        requirePointer(value, "arg_value", CL_INVALID_ARG_VALUE);
        return kernel.setValue(index, value);
    case ArgumentKind::Buffer: {
        auto* const handle = handleIn<cl_mem>(bytes, value);
        if (parameter.isPipe())
            return kernel.setMemory(index, &pipeArgument(kernel, handle));
        return kernel.setMemory(index, handle ? &asBuffer(kernel.context(), handle) : nullptr);
    }
    case ArgumentKind::Image:
        return kernel.setMemory(index, &imageArgument(kernel, parameter, handleIn<cl_mem>(bytes, value)));
    case ArgumentKind::Sampler: {
        const WeftU32 bits = within<Sampler>(kernel.context(), handleIn<cl_sampler>(bytes, value)).state().bits();
        return kernel.setValue(index, &bits);
    }
    case ArgumentKind::Local:
        require(!value, CL_INVALID_ARG_VALUE, "local memory takes a size and no value");
        return kernel.setLocal(index, bytes);
    }
}

/// The specifications differ on the code for an argument of the wrong kind.
void setAddress(Kernel& kernel, cl_uint index, Address address, cl_int wrongKind) {
    const ArgumentInfo& parameter = parameterOf(kernel, index);
    require(parameter.kind == ArgumentKind::Buffer && !parameter.isPipe(), wrongKind,
            "argument {} ({}) of {} is not a global or constant pointer", index, parameter.name, kernel.info().name);
    kernel.setMemory(index, nullptr, address);
}

std::vector<Address> addressesIn(std::size_t bytes, const void* value) {
    require(bytes % sizeof(Address) == 0 && (value || bytes == 0), CL_INVALID_VALUE,
            "param_value is not a list of addresses");
    const std::span addresses(static_cast<const Address*>(value), bytes / sizeof(Address));
    return {addresses.begin(), addresses.end()};
}

} // namespace

const ArgumentInfo& parameterOf(const Kernel& kernel, cl_uint index) {
    const compiler::KernelInfo& info = kernel.info();
    require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "there is no argument {}: {} has {}", index, info.name,
            info.arguments.size());
    return info.arguments[index];
}

void setArgument(Kernel& kernel, cl_uint index, size_t bytes, const void* value) {
    const ArgumentInfo& parameter = parameterOf(kernel, index);
    try {
        assign(kernel, index, parameter, bytes, value);
    } catch (const Error& error) {
        fail(error.code(), "argument {} ({}) of {}: {}", index, parameter.name, kernel.info().name, error.what());
    }
}

void setSharedPointer(Kernel& kernel, cl_uint index, const void* pointer) {
    setAddress(kernel, index, addressOf(pointer), CL_INVALID_ARG_VALUE);
}

/// Kernels can reach all shared memory at all times, so what is said of that is only checked.
void setExecutionInfo(Kernel& kernel, cl_kernel_exec_info name, std::size_t bytes, const void* value) {
    switch (name) {
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT: return kernel.setIndirectAddresses(addressesIn(bytes, value));
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: addressesIn(bytes, value); return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        require(value && bytes == sizeof(cl_bool), CL_INVALID_VALUE, "param_value is not a cl_bool");
        require(name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || !*static_cast<const cl_bool*>(value) ||
                    std::ranges::any_of(kernel.context().devices(), &Device::sharesHostMemory),
                CL_INVALID_OPERATION, "no device in the context shares all of the system's memory");
        return;
    default: fail(CL_INVALID_VALUE, "param_name {:#x} is unknown", name);
    }
}

void checkArgumentsSet(const Kernel& kernel) {
    const auto unset = std::ranges::find(kernel.arguments(), false, &Kernel::Argument::set);
    require(unset == kernel.arguments().end(), CL_INVALID_KERNEL_ARGS, "argument {} of {} has not been set",
            unset - kernel.arguments().begin(), kernel.info().name);
}

extern "C" {

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t bytes, const void* value) {
    return guard(handle, [&] { setArgument(as<Kernel>(handle), index, bytes, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
    return guard(handle, [&] { setSharedPointer(as<Kernel>(handle), index, pointer); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel handle, cl_uint index, const void* pointer) {
    return guard(handle, [&] { setSharedPointer(as<Kernel>(handle), index, pointer); });
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_mem_device_address_ext address) {
    return guard(handle, [&] { setAddress(as<Kernel>(handle), index, address, CL_INVALID_ARG_INDEX); });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t bytes, const void* value) {
    return guard(handle, [&] { setExecutionInfo(as<Kernel>(handle), name, bytes, value); });
}

} // extern "C"

} // namespace weft::api
