// Memory that is passed by address: shared virtual memory, unified shared memory and device addresses.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

#define REQUIRE_SVM(capability)                                                                                        \
    SKIP_UNLESS(device().info<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) & (capability), "the device "                   \
                                                                                       "lacks " #capability)

/// The pointer that it finds leads back into `seen`, which it otherwise only reads.
constexpr const char* aliasSource = R"(
    kernel void k(global int* out, global const int* seen, global const ulong* found) {
        size_t i = get_global_id(0);
        int before = seen[i];
        ((global int*)*found)[i] = before + 1;
        out[i] = before + 100 * seen[i];
    })";

template <typename T>
auto allocateShared(size_t count, cl_svm_mem_flags flags = CL_MEM_READ_WRITE) {
    const auto free = [](T* pointer) { clSVMFree(device().context(), pointer); };
    return std::unique_ptr<T[], decltype(free)>(
        static_cast<T*>(clSVMAlloc(device().context(), flags, count * sizeof(T), 0)), free);
}

TEST(SharedMemory, CoarseGrainedFillLaunchCopyAndMap) {
    REQUIRE_SVM(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    const Queue& queue = device().queue();
    const auto first = allocateShared<int>(100);
    const auto second = allocateShared<int>(100);
    const int seven = 7;
    ASSERT_SUCCESS(clEnqueueSVMMemFill(queue, first.get(), &seven, sizeof seven, 400, 0, nullptr, nullptr));
    const Kernel kernel = device().kernel(incrementSource);
    ASSERT_SUCCESS(clSetKernelArgSVMPointer(kernel, 0, &first[50]));
    kernel.run({.global = {50}});
    ASSERT_SUCCESS(clEnqueueSVMMemcpy(queue, CL_FALSE, second.get(), first.get(), 400, 0, nullptr, nullptr));
    ASSERT_SUCCESS(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, second.get(), 400, 0, nullptr, nullptr));
    EXPECT_TRUE(
        same(std::vector(second.get(), second.get() + 100), tabulate<int>(100, [](size_t i) { return 7 + i / 50; })));
    ASSERT_SUCCESS(clEnqueueSVMUnmap(queue, second.get(), 0, nullptr, nullptr));
    device().finish();

    EXPECT_STATUS(clEnqueueSVMMemcpy(queue, CL_TRUE, &first[1], first.get(), 8, 0, nullptr, nullptr),
                  CL_MEM_COPY_OVERLAP);
    EXPECT_STATUS(statusOf(clCreateBuffer, device().context(), CL_MEM_USE_HOST_PTR, 404, first.get()),
                  CL_INVALID_BUFFER_SIZE);
    EXPECT_TRUE(
        info<cl_bool>(clGetMemObjectInfo, newBuffer(400, CL_MEM_USE_HOST_PTR, first.get()), CL_MEM_USES_SVM_POINTER));
    EXPECT_EQ(clSVMAlloc(device().context(), CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
    EXPECT_EQ(clSVMAlloc(device().context(), 0, 4, 3), nullptr);
}

TEST(SharedMemory, PointerFoundInMemoryMayLeadIntoAnArgument) {
    REQUIRE_SVM(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    constexpr size_t count = 1 << 16;
    const auto seen = allocateShared<int>(count, CL_MEM_SVM_FINE_GRAIN_BUFFER);
    std::fill_n(seen.get(), count, 0);
    const auto out = device().buffer<int>(count);
    const auto found = device().buffer<cl_ulong>(1, reinterpret_cast<cl_ulong>(seen.get()));
    const Kernel kernel = device().kernel(aliasSource);
    kernel.setArgument(2, found);
    ASSERT_SUCCESS(clSetKernelArgSVMPointer(kernel, 1, seen.get()));
    // Often enough for a driver to specialise the kernel.
    for (int round = 0; round < 2000; ++round) {
        kernel.run({.global = {count}}, out);
        if (round % 100 == 99)
            ASSERT_EQ(out.read().back(), round + 100 * (round + 1));
    }
}

TEST(SharedMemory, KernelThatWaitsForTheHostIsNotRunByAnEnqueueOrAnEarlierWait) {
    REQUIRE_SVM(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    REQUIRE_WEFT();
    const Kernel kernel = device().kernel(R"(
        kernel void k(global atomic_int* flag) {
            atomic_store_explicit(flag, 1, memory_order_release, memory_scope_all_svm_devices);
            while (atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices) != 2) {}
        })",
                                          "-cl-std=CL3.0");
    std::atomic<int> flag = 0;
    ASSERT_SUCCESS(clSetKernelArgSVMPointer(kernel, 0, &flag));
    const Event earlier = marker(device().queue());
    kernel.enqueue({.global = {1}});
    ASSERT_SUCCESS(clFlush(device().queue()));
    ASSERT_SUCCESS(clWaitForEvents(1, earlier.address()));
    EXPECT_TRUE(eventually([&] { return flag == 1; }));

    // Nor does it hold up another queue.
    const Queue other = newQueue();
    const Event independent = marker(other);
    EXPECT_TRUE(eventually([&] { return executionStatus(independent) == CL_COMPLETE; }));
    flag = 2;
    device().finish();
}

TEST(SharedMemory, EnqueuedFreeCallsBackInOrder) {
    REQUIRE_SVM(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    const auto memory = allocateShared<int>(1);
    void* pointer = memory.get();
    std::atomic<void*> given = nullptr;
    const auto note = [](cl_command_queue, cl_uint, void** pointers, void* to) {
        *static_cast<std::atomic<void*>*>(to) = *pointers;
    };
    const Event gate = userEvent();
    ASSERT_SUCCESS(clEnqueueSVMFree(device().queue(), 1, &pointer, note, &given, 1, gate.address(), nullptr));
    EXPECT_EQ(given, nullptr);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    device().finish();
    EXPECT_EQ(given, pointer);
}

TEST(UnifiedMemory, AllocationsWorkAndDescribeThemselves) {
    REQUIRE("cl_intel_unified_shared_memory");
    EXTENSION_FUNCTION(clDeviceMemAllocINTEL);
    EXTENSION_FUNCTION(clHostMemAllocINTEL);
    EXTENSION_FUNCTION(clSharedMemAllocINTEL);
    EXTENSION_FUNCTION(clGetMemAllocInfoINTEL);
    EXTENSION_FUNCTION(clEnqueueMemFillINTEL);
    EXTENSION_FUNCTION(clEnqueueMemcpyINTEL);
    EXTENSION_FUNCTION(clSetKernelArgMemPointerINTEL);
    EXTENSION_FUNCTION(clMemFreeINTEL);
    EXTENSION_FUNCTION(clMemBlockingFreeINTEL);
    const Context& context = device().context();
    auto* onDevice = static_cast<int*>(create<void*>(clDeviceMemAllocINTEL, context, device().id(), nullptr, 400, 0));
    auto* onHost = static_cast<int*>(create<void*>(clHostMemAllocINTEL, context, nullptr, 400, 64));
    void* shared = create<void*>(clSharedMemAllocINTEL, context, nullptr, nullptr, 4, 0);
    const auto typeOf = [&](const void* pointer) {
        return info<cl_uint>(clGetMemAllocInfoINTEL, context, pointer, CL_MEM_ALLOC_TYPE_INTEL);
    };
    EXPECT_EQ(typeOf(onDevice + 99), CL_MEM_TYPE_DEVICE_INTEL);
    EXPECT_EQ(typeOf(onHost), CL_MEM_TYPE_HOST_INTEL);
    EXPECT_EQ(typeOf(shared), CL_MEM_TYPE_SHARED_INTEL);
    EXPECT_EQ(typeOf(&context), CL_MEM_TYPE_UNKNOWN_INTEL);
    EXPECT_EQ(info<void*>(clGetMemAllocInfoINTEL, context, onDevice + 5, CL_MEM_ALLOC_BASE_PTR_INTEL), onDevice);
    EXPECT_STATUS(statusOf(clHostMemAllocINTEL, context, nullptr, 0, 0), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(statusOf(clHostMemAllocINTEL, context, nullptr, 4, 3), CL_INVALID_VALUE);
    EXPECT_STATUS(clMemFreeINTEL(context, onHost + 1), CL_INVALID_VALUE);

    const int seven = 7;
    const Kernel kernel = device().kernel(incrementSource);
    ASSERT_SUCCESS(clSetKernelArgMemPointerINTEL(kernel, 0, onDevice));
    ASSERT_SUCCESS(clEnqueueMemFillINTEL(device().queue(), onDevice, &seven, sizeof seven, 400, 0, nullptr, nullptr));
    kernel.enqueue({.global = {100}});
    ASSERT_SUCCESS(clEnqueueMemcpyINTEL(device().queue(), CL_FALSE, onHost, onDevice, 400, 0, nullptr, nullptr));
    ASSERT_SUCCESS(clMemBlockingFreeINTEL(context, onDevice));
    EXPECT_TRUE(same(std::vector(onHost, onHost + 100), std::vector(100, 8)));
    ASSERT_SUCCESS(clMemFreeINTEL(context, onHost));
    ASSERT_SUCCESS(clMemFreeINTEL(context, shared));
}

TEST(DeviceAddresses, ReachBuffersDirectlyAndThroughMemory) {
    REQUIRE("cl_ext_buffer_device_address");
    constexpr cl_mem_properties privateAddress = 0x5000;
    constexpr cl_mem_info addressQuery = 0x5001;
    constexpr cl_kernel_exec_info indirectAddresses = 0x5002;
    using clSetKernelArgDevicePointerEXT_fn = cl_int (*)(cl_kernel, cl_uint, cl_ulong);
    EXTENSION_FUNCTION(clSetKernelArgDevicePointerEXT);
    const std::array<cl_mem_properties, 3> properties{privateAddress, CL_TRUE, 0};
    std::vector values(64, 1);
    const Buffer<int> seen(device().queue(),
                           create<Memory>(clCreateBufferWithProperties, device().context(), properties.data(),
                                          CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 256, values.data()),
                           64);
    const auto address = info<cl_ulong>(clGetMemObjectInfo, seen, addressQuery);

    const auto out = device().buffer<int>(64);
    const auto found = device().buffer<cl_ulong>(1, address);
    const Kernel kernel = device().kernel(aliasSource);
    kernel.setArgument(2, found);
    ASSERT_SUCCESS(clSetKernelArgDevicePointerEXT(kernel, 1, address));
    ASSERT_SUCCESS(clSetKernelExecInfo(kernel, indirectAddresses, sizeof address, &address));
    kernel.run({.global = {64}}, out);
    EXPECT_TRUE(same(out.read(), std::vector(64, 201)));
    EXPECT_TRUE(same(seen.read(), std::vector(64, 2)));
    EXPECT_STATUS(clGetMemObjectInfo(out, addressQuery, 0, nullptr, nullptr), CL_INVALID_OPERATION);
    EXPECT_STATUS(clSetKernelArgDevicePointerEXT(device().kernel("kernel void k(ulong value) {}"), 0, address),
                  CL_INVALID_ARG_INDEX);
}

} // namespace
} // namespace conformance
