#include "host/kernel.hpp"

namespace host {
namespace {

KernelHandle createKernel(cl_program program, const std::string& name) {
    if (!name.empty())
        return create<KernelHandle>(clCreateKernel, program, name.c_str());
    KernelHandle only;
    check(clCreateKernelsInProgram(program, 1, only.out(), nullptr));
    return only;
}

const size_t* dataOrNull(const std::vector<size_t>& sizes) {
    return sizes.empty() ? nullptr : sizes.data();
}

} // namespace

Kernel::Kernel(Queue queue, cl_program program, const std::string& name)
    : KernelHandle(createKernel(program, name)), queue_(std::move(queue)) {}

void Kernel::enqueue(const Range& range, cl_event* event) const {
    check(clEnqueueNDRangeKernel(queue_, *this, static_cast<cl_uint>(range.global.size()), dataOrNull(range.offset),
                                 range.global.data(), dataOrNull(range.local), 0, nullptr, event));
}

size_t Kernel::maxGroupSize() const {
    auto* device = info<cl_device_id>(clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    return info<size_t>(clGetKernelWorkGroupInfo, get(), device, CL_KERNEL_WORK_GROUP_SIZE);
}

} // namespace host
