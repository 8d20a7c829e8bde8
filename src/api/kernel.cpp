#include "core/kernel.hpp"

#include "api/commands.hpp"
#include "api/memory.hpp"
#include "api/reply.hpp"
#include "core/features.hpp"
#include "core/sampler.hpp"
#include "support/arithmetic.hpp"

#include <cstring>
#include <numeric>

namespace weft::api {
namespace {

using compiler::ArgumentInfo;
using compiler::ArgumentKind;

const ArgumentInfo& parameterOf(const Kernel& kernel, cl_uint index) {
    const compiler::KernelInfo& info = kernel.info();
    require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "there is no argument {}: {} has {}", index, info.name,
            info.arguments.size());
    return info.arguments[index];
}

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

const Kernel::Entry& entryFor(const Kernel& kernel, cl_device_id handle) {
    const auto entries = kernel.entries();
    if (!handle) {
        require(entries.size() == 1, CL_INVALID_DEVICE, "the kernel is on {} devices, so one must be named",
                entries.size());
        return entries.front();
    }
    const auto found = std::ranges::find(entries, &as<Device>(handle), &Kernel::Entry::device);
    require(found != entries.end(), CL_INVALID_DEVICE, "the kernel has not been built for that device");
    return *found;
}

std::array<size_t, 3> requiredLocalSize(const compiler::KernelInfo& info) {
    const auto size = info.requiredLocalSize.value_or(std::array<std::uint32_t, 3>{});
    return {size[0], size[1], size[2]};
}

void answer(const Kernel& kernel, const Reply& reply) {
    switch (reply.query()) {
    case CL_KERNEL_FUNCTION_NAME: return reply.text(kernel.info().name);
    case CL_KERNEL_NUM_ARGS: return reply.as<cl_uint>(kernel.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT: return reply.as<cl_uint>(kernel.userReferences());
    case CL_KERNEL_CONTEXT: return reply.as<cl_context>(kernel.context().handle());
    case CL_KERNEL_PROGRAM: return reply.as<cl_program>(kernel.program().handle());
    case CL_KERNEL_ATTRIBUTES: return reply.text(kernel.info().attributes);
    default: reply.unknown();
    }
}

/// The information is always at hand, but a source must ask for it. A program of any other origin has no way to.
void checkArgumentInfo(const Kernel& kernel) {
    const Program& program = kernel.program();
    const bool asked =
        program.buildOn(*kernel.entries().front().device)->options.find("-cl-kernel-arg-info") != std::string::npos;
    require(asked || program.origin() != Program::Origin::Source, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
}

void answer(const ArgumentInfo& parameter, const Reply& reply) {
    switch (reply.query()) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply.as<cl_kernel_arg_address_qualifier>(parameter.addressQualifier);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply.as<cl_kernel_arg_access_qualifier>(parameter.accessQualifier);
    case CL_KERNEL_ARG_TYPE_NAME: return reply.text(parameter.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.as<cl_kernel_arg_type_qualifier>(parameter.typeQualifier);
    case CL_KERNEL_ARG_NAME: return reply.text(parameter.name);
    default: reply.unknown();
    }
}

void answerGroups(const Kernel& kernel, const Kernel::Entry& entry, const Reply& reply) {
    switch (reply.query()) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply.as<size_t>(entry.device->info().maxGroupSize);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply.list(requiredLocalSize(*entry.info));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.as<size_t>(preferredGroupMultiple);
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply.as<cl_ulong>(kernel.localBytes(entry));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.as<cl_ulong>(entry.info->privateBytes);
    case CL_KERNEL_GLOBAL_WORK_SIZE: fail(CL_INVALID_VALUE, "only a built-in kernel has a global size");
    default: reply.unknown();
    }
}

/// A local size with that many sub-groups; all zero if there is none.
std::array<size_t, 3> localSizeFor(const Kernel::Entry& entry, std::size_t subGroups, std::size_t width) {
    if (entry.info->requiredLocalSize) {
        const auto size = requiredLocalSize(*entry.info);
        return divideUp(size[0] * size[1] * size[2], width) == subGroups ? size : std::array<size_t, 3>{};
    }
    const std::size_t items = cappedProduct(subGroups, width);
    return items != 0 && items <= entry.device->info().maxGroupSize ? std::array<size_t, 3>{items, 1, 1}
                                                                    : std::array<size_t, 3>{};
}

void answerSubGroups(const Kernel::Entry& entry, std::size_t inputBytes, const void* input, std::size_t capacity,
                     const Reply& reply) {
    const std::size_t required = entry.info->requiredSubGroupSize;
    const std::size_t width = entry.info->subGroupSize(entry.device->backend().subGroupWidth());
    const auto product = [&](std::size_t mostSizes) {
        requirePointer(input, "input_value");
        const std::span sizes(static_cast<const size_t*>(input), inputBytes / sizeof(size_t));
        require(!sizes.empty() && sizes.size() <= mostSizes && sizes.size_bytes() == inputBytes, CL_INVALID_VALUE,
                "input_value_size is {}, which is not 1 to {} sizes", inputBytes, mostSizes);
        return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, cappedProduct);
    };
    switch (reply.query()) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return reply.as<size_t>(std::clamp(product(3), required, width));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return reply.as<size_t>(divideUp(product(3), width));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const auto size = localSizeFor(entry, product(1), width);
        return reply.list(
            std::span(size).first(capacity == 0 ? 3 : std::clamp<std::size_t>(capacity / sizeof(size_t), 1, 3)));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return reply.as<size_t>(divideUp(entry.device->info().maxGroupSize, width));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return reply.as<size_t>(required);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.as<size_t>(0);
    default: reply.unknown();
    }
}

} // namespace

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

extern "C" {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
    return guard(handle, status, [&] {
        auto& program = as<Program>(handle);
        requirePointer(name, "kernel_name");
        return publish(make<Kernel>(program, name));
    });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* handles, cl_uint* count) {
    return guard(handle, [&] {
        auto& program = as<Program>(handle);
        const Ref<DeviceProgram> executable = program.anyExecutable();
        std::vector<Ref<Kernel>> kernels;
        for (const compiler::KernelInfo& info : executable->executable().kernels()) {
            try {
                kernels.push_back(make<Kernel>(program, info.name));
            } catch (const Error& error) {
                // The specification leaves out a kernel that differs between devices.
                if (error.code() != CL_INVALID_KERNEL_DEFINITION)
                    throw;
            }
        }
        if (handles) {
            require(capacity >= kernels.size(), CL_INVALID_VALUE, "there are {} kernels, and room for {}",
                    kernels.size(), capacity);
            std::ranges::transform(kernels, handles, publish<Kernel>);
        }
        if (count)
            *count = kernels.size();
    });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* status) {
    return guard(handle, status, [&] { return publish(make<Kernel>(as<Kernel>(handle))); });
}

cl_int clRetainKernel(cl_kernel handle) {
    return retain<Kernel>(handle);
}

cl_int clReleaseKernel(cl_kernel handle) {
    return release<Kernel>(handle);
}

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

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Kernel>(handle), {query, capacity, value, size}); });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t capacity, void* value,
                          size_t* size) {
    return guard(handle, [&] {
        const auto& kernel = as<Kernel>(handle);
        const ArgumentInfo& parameter = parameterOf(kernel, index);
        checkArgumentInfo(kernel);
        answer(parameter, {query, capacity, value, size});
    });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info query, size_t capacity,
                                void* value, size_t* size) {
    return guard(handle, [&] {
        const auto& kernel = as<Kernel>(handle);
        answerGroups(kernel, entryFor(kernel, device), {query, capacity, value, size});
    });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info query, size_t inputBytes,
                               const void* input, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] {
        answerSubGroups(entryFor(as<Kernel>(handle), device), inputBytes, input, capacity,
                        {query, capacity, value, size});
    });
}

} // extern "C"

} // namespace weft::api
