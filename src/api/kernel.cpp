#include "core/kernel.hpp"

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "api/reply.hpp"
#include "core/features.hpp"
#include "support/arithmetic.hpp"

#include <numeric>

namespace weft::api {
namespace {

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

void answer(const compiler::ArgumentInfo& parameter, const Reply& reply) {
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

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Kernel>(handle), {query, capacity, value, size}); });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t capacity, void* value,
                          size_t* size) {
    return guard(handle, [&] {
        const auto& kernel = as<Kernel>(handle);
        const compiler::ArgumentInfo& parameter = parameterOf(kernel, index);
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
