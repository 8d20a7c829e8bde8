#include "api/arguments.hpp"
#include "api/commands.hpp"
#include "api/memory.hpp"
#include "core/launch_action.hpp"
#include "core/memory_actions.hpp"
#include "support/arithmetic.hpp"

#include <cstring>

namespace weft::api {
namespace {

Range readRange(cl_uint dimensions, const std::size_t* offset, const std::size_t* global) {
    require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is {}, not 1, 2 or 3", dimensions);
    Range range;
    range.dimensions = dimensions;
    std::size_t items = 1;
    for (cl_uint axis = 0; axis < dimensions; ++axis) {
        range.global[axis] = global ? global[axis] : 0;
        range.offset[axis] = offset ? offset[axis] : 0;
        require(range.offset[axis] + range.global[axis] >= range.offset[axis], CL_INVALID_GLOBAL_OFFSET,
                "the offset {} and the size {} overflow", range.offset[axis], range.global[axis]);
        require(!__builtin_mul_overflow(items, range.global[axis], &items), CL_INVALID_GLOBAL_WORK_SIZE,
                "the number of work-items does not fit 64 bits");
    }
    return range;
}

void checkLocalSize(const Range& range, const compiler::KernelInfo& kernel, const DeviceInfo& device) {
    const auto [x, y, z] = range.local;
    if (const auto& required = kernel.requiredLocalSize)
        require(std::ranges::equal(range.local, *required), CL_INVALID_WORK_GROUP_SIZE,
                "the local size is {} x {} x {}, and {} requires {} x {} x {}", x, y, z, kernel.name, (*required)[0],
                (*required)[1], (*required)[2]);
    const std::size_t items = cappedProduct(cappedProduct(x, y), z);
    require(items != 0 && items <= device.maxGroupSize, CL_INVALID_WORK_GROUP_SIZE,
            "the local size {} x {} x {} is not from 1 to {} work-items", x, y, z, device.maxGroupSize);
    for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
        require(range.local[axis] <= device.maxLocalSize[axis], CL_INVALID_WORK_ITEM_SIZE,
                "local_work_size[{}] is {}, and the limit is {}", axis, range.local[axis], device.maxLocalSize[axis]);
        require(!kernel.requiresUniformGroups || range.global[axis] % range.local[axis] == 0,
                CL_INVALID_WORK_GROUP_SIZE,
                "the local size {} does not divide the global size {}; that takes -cl-std=CL2.0 or later",
                range.local[axis], range.global[axis]);
    }
}

void enqueueKernel(const Enqueue& enqueue, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                   const std::size_t* offset, const std::size_t* global, const std::size_t* local) {
    const auto& kernel = within<Kernel>(enqueue.context(), handle);
    enqueue.submit<LaunchAction>(type, enqueue.device(), kernel,
                                 rangeFor(kernel, enqueue.device(), dimensions, offset, global, local));
}

} // namespace

Range rangeFor(const Kernel& kernel, const Device& device, cl_uint dimensions, const size_t* offset,
               const size_t* global, const size_t* local) {
    const compiler::KernelInfo& info = *kernel.on(device).info;
    Range range = readRange(dimensions, offset, global);
    if (local)
        std::copy_n(local, dimensions, range.local.begin());
    else
        range.local = chooseLocalSize(info, device.info(), range.global);
    // An empty launch only waits; programs pass it local sizes that are empty too.
    if (!range.empty())
        checkLocalSize(range, info, device.info());
    return range;
}

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
    return guard(queue, [&] {
        enqueueKernel(Enqueue(queue, waitCount, waitList, event), CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset,
                      global, local);
    });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
    const size_t one = 1;
    return guard(queue, [&] {
        enqueueKernel(Enqueue(queue, waitCount, waitList, event), CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one);
    });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel handle, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* suggested) {
    return guard(queueHandle, [&] {
        const Queue& queue = asHostQueue(queueHandle);
        const auto& kernel = within<Kernel>(queue.context(), handle);
        const compiler::KernelInfo& info = *kernel.on(queue.device()).info;
        checkArgumentsSet(kernel);
        const Range range = readRange(dimensions, offset, global);
        require(!range.empty(), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
        requirePointer(suggested, "suggested_local_work_size");
        std::copy_n(chooseLocalSize(info, queue.device().info(), range.global).begin(), dimensions, suggested);
    });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* arguments, size_t bytes,
                             cl_uint bufferCount, const cl_mem* buffers, const void** places, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        require(enqueue.device().sharesHostMemory(), CL_INVALID_OPERATION, "the device cannot run native kernels");
        require(function, CL_INVALID_VALUE, "user_func is null");
        require((bytes == 0) == (arguments == nullptr), CL_INVALID_VALUE, "args and cb_args disagree");
        listOf(bufferCount, places, "args_mem_loc");

        const auto* given = static_cast<const std::byte*>(arguments);
        std::vector<std::byte> copy(given, given + bytes);
        std::vector<Use> uses;
        for (cl_mem handle : listOf(bufferCount, buffers, "mem_list")) {
            const std::size_t offset = addressOf(*places++) - addressOf(arguments);
            require(cappedSum(offset, sizeof(void*)) <= bytes, CL_INVALID_VALUE, "args_mem_loc points outside args");
            Memory& buffer = asBuffer(enqueue.context(), handle);
            uses.emplace_back(buffer, Access::ReadWrite, nullptr);
            const Address address = buffer.address(nullptr);
            std::memcpy(&copy[offset], &address, sizeof address);
        }
        enqueue.submit<CallAction>(
            CL_COMMAND_NATIVE_KERNEL, std::move(uses),
            [function, copy = std::move(copy)]() mutable { function(copy.empty() ? nullptr : copy.data()); });
    });
}

} // extern "C"

} // namespace weft::api
