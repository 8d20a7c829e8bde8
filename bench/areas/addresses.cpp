// A row for each way of passing memory by its address. Each fills it, runs a kernel on it and copies it out.

#include "host/command_buffer.hpp"
#include "workload.hpp"

namespace bench {
namespace {

constexpr const char* addId =
    "kernel void add_id(global int* values) { values[get_global_id(0)] += get_global_id(0); }";
constexpr int start = 7;

/// Host memory that is the job's result.
int* received(Job& job, size_t count) {
    const auto values = std::make_shared<std::vector<int>>(count);
    job.result([=] { return Digest::of(*values); });
    return values->data();
}

WORKLOAD("runtime/shared-virtual-memory", {256 * kilo}, addId) {
    if (job.device().info<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) == 0)
        throw Unsupported("no shared virtual memory");
    const size_t bytes = n * sizeof(int);
    const auto& context = job.device().context();
    void* values = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
    job.keep(std::shared_ptr<void>(values, [context](void* pointer) { clSVMFree(context, pointer); }));
    const host::Kernel kernel = job.kernel("add_id");
    check(clSetKernelArgSVMPointer(kernel, 0, values));
    job.step([=, queue = job.queue(), out = received(job, n)] {
        check(clEnqueueSVMMemFill(queue, values, &start, sizeof start, bytes, 0, nullptr, nullptr));
        kernel.enqueue({{n}});
        check(clEnqueueSVMMemcpy(queue, CL_FALSE, out, values, bytes, 0, nullptr, nullptr));
    });
}

WORKLOAD("runtime/unified-shared-memory", {256 * kilo}, addId) {
    job.require("cl_intel_unified_shared_memory");
    const size_t bytes = n * sizeof(int);
    const host::Device& device = job.device();
    void* values = host::create<void*>(HOST_EXTENSION(device, clDeviceMemAllocINTEL), device.context(), device.id(),
                                       nullptr, bytes, 0);
    job.keep(std::shared_ptr<void>(
        values, [context = device.context(), release = HOST_EXTENSION(device, clMemBlockingFreeINTEL)](void* pointer) {
            release(context, pointer);
        }));
    const host::Kernel kernel = job.kernel("add_id");
    check(HOST_EXTENSION(device, clSetKernelArgMemPointerINTEL)(kernel, 0, values));
    auto* fill = HOST_EXTENSION(device, clEnqueueMemFillINTEL);
    auto* copy = HOST_EXTENSION(device, clEnqueueMemcpyINTEL);
    job.step([=, queue = job.queue(), out = received(job, n)] {
        check(fill(queue, values, &start, sizeof start, bytes, 0, nullptr, nullptr));
        kernel.enqueue({{n}});
        check(copy(queue, CL_FALSE, out, values, bytes, 0, nullptr, nullptr));
    });
}

WORKLOAD("runtime/device-address", {256 * kilo}, addId) {
    job.require("cl_ext_buffer_device_address");
    const size_t bytes = n * sizeof(int);
    const cl_mem_properties addressable[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    const auto values = host::create<host::Memory>(clCreateBufferWithProperties, job.device().context(), addressable,
                                                   CL_MEM_READ_WRITE, bytes, nullptr);
    const host::Kernel kernel = job.kernel("add_id");
    const auto address = host::info<cl_mem_device_address_ext>(clGetMemObjectInfo, values, CL_MEM_DEVICE_ADDRESS_EXT);
    check(HOST_EXTENSION(job.device(), clSetKernelArgDevicePointerEXT)(kernel, 0, address));
    job.step([=, queue = job.queue(), out = received(job, n)] {
        check(clEnqueueFillBuffer(queue, values, &start, sizeof start, 0, bytes, 0, nullptr, nullptr));
        kernel.enqueue({{n}});
        check(clEnqueueReadBuffer(queue, values, CL_FALSE, 0, bytes, out, 0, nullptr, nullptr));
    });
}

} // namespace
} // namespace bench
