// A row for each area of the runtime's API.

#include "host/command_buffer.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using host::create;
using host::Event;

host::Queue makeQueue(Job& job, cl_command_queue_properties properties) {
    if ((job.device().info<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES) & properties) == 0)
        throw Unsupported("no such queue");
    return create<host::Queue>(clCreateCommandQueue, job.device().context(), job.device().id(), properties);
}

/// Launches 256 work-items after an event, if there is one.
Event launchAfter(cl_command_queue queue, cl_kernel kernel, const Event& before) {
    constexpr size_t items = 256;
    Event done;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, before ? 1 : 0,
                                 before ? before.address() : nullptr, done.out()));
    return done;
}

WORKLOAD("runtime/out-of-order-chains", {400}, increment) {
    std::vector<host::Kernel> chains;
    std::generate_n(std::back_inserter(chains), 4, [&] { return job.kernel("increment", job.counters<int>(256)); });
    job.step([&job, n, chains, queue = makeQueue(job, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)] {
        job.device().finish();
        std::vector<Event> last(chains.size());
        for (size_t i = 0; i < n; ++i)
            last[i % last.size()] = launchAfter(queue, chains[i % last.size()], last[i % last.size()]);
        check(clFinish(queue));
    });
}

WORKLOAD("runtime/user-events-callbacks", {100}, increment) {
    job.step([&job, n, kernel = job.kernel("increment", job.counters<int>(256))] {
        const auto complete = [](cl_event, cl_int, void* next) {
            const Event owned(static_cast<cl_event>(next));
            clSetUserEventStatus(owned, CL_COMPLETE);
        };
        Event gate;
        for (size_t i = 0; i < n; ++i) {
            const Event done = launchAfter(job.queue(), kernel, gate);
            gate = create<Event>(clCreateUserEvent, job.device().context());
            check(clRetainEvent(gate));
            check(clSetEventCallback(done, CL_COMPLETE, complete, gate.get()));
        }
        check(clFlush(job.queue()));
        check(clWaitForEvents(1, gate.address()));
    });
}

WORKLOAD("runtime/semaphores", {100}, increment) {
    job.require("cl_khr_semaphore");
    const host::Device& device = job.device();
    const cl_semaphore_properties_khr binary[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    const std::shared_ptr<_cl_semaphore_khr> semaphore(
        create<cl_semaphore_khr>(HOST_EXTENSION(device, clCreateSemaphoreWithPropertiesKHR), device.context(), binary),
        HOST_EXTENSION(device, clReleaseSemaphoreKHR));
    job.step(
        [n, semaphore, kernel = job.kernel("increment", job.counters<int>(256)),
         queues = std::array{job.queue(), create<host::Queue>(clCreateCommandQueue, device.context(), device.id(), 0)},
         signal = HOST_EXTENSION(device, clEnqueueSignalSemaphoresKHR),
         wait = HOST_EXTENSION(device, clEnqueueWaitSemaphoresKHR)] {
            cl_semaphore_khr handle = semaphore.get();
            for (size_t i = 0; i < n; ++i) {
                launchAfter(queues[i % 2], kernel, {});
                check(signal(queues[i % 2], 1, &handle, nullptr, 0, nullptr, nullptr));
                check(clFlush(queues[i % 2]));
                check(wait(queues[1 - i % 2], 1, &handle, nullptr, 0, nullptr, nullptr));
            }
        });
}

WORKLOAD("runtime/profiled-launches", {100}, increment) {
    job.step([&job, n, kernel = job.kernel("increment", job.counters<int>(256)),
              queue = makeQueue(job, CL_QUEUE_PROFILING_ENABLE)] {
        job.device().finish();
        for (size_t i = 0; i < n; ++i) {
            const Event done = launchAfter(queue, kernel, {});
            check(clWaitForEvents(1, done.address()));
            host::info<cl_ulong>(clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END);
        }
    });
}

WORKLOAD("runtime/sub-buffers", {100}, increment) {
    job.step([n, whole = job.counters<int>(n * kilo), kernel = job.kernel("increment")] {
        for (size_t i = 0; i < n; ++i) {
            const cl_buffer_region region{i * kilo * sizeof(int), kilo * sizeof(int)};
            const auto part = create<host::Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
            kernel.setArguments(part);
            kernel.enqueue({{kilo}});
        }
    });
}

WORKLOAD("runtime/map-launch", {256 * kilo}, increment) {
    const auto buffer = job.output<int>(n);
    job.step([&job, buffer] {
        auto* values =
            static_cast<int*>(create<void*>(clEnqueueMapBuffer, job.queue(), buffer, CL_TRUE,
                                            CL_MAP_WRITE_INVALIDATE_REGION, 0, buffer.bytes(), 0, nullptr, nullptr));
        std::memset(values, 1, buffer.bytes());
        check(clEnqueueUnmapMemObject(job.queue(), buffer, values, 0, nullptr, nullptr));
    });
    job.launch("increment", {{n}}, buffer);
}

WORKLOAD("runtime/clone-kernel", {100}, increment) {
    job.step([&job, n, kernel = job.kernel("increment", job.counters<int>(256))] {
        for (size_t i = 0; i < n; ++i)
            launchAfter(job.queue(), create<host::KernelHandle>(clCloneKernel, kernel), {});
    });
}

WORKLOAD("runtime/native-kernels", {100}, "") {
    if ((job.device().info<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) == 0)
        throw Unsupported("no native kernels");
    job.step([&job, n, counter = job.counters<int>(1)] {
        cl_mem argument = counter;
        const void* place = static_cast<void*>(&argument);
        const auto function = [](void* arguments) { ++**static_cast<int**>(arguments); };
        for (size_t i = 0; i < n; ++i)
            check(clEnqueueNativeKernel(job.queue(), function, static_cast<void*>(&argument), sizeof(void*), 1,
                                        counter.address(), &place, 0, nullptr, nullptr));
    });
}

WORKLOAD("runtime/sub-device-launch", {mega}, "") {
    if (job.device().info<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
        throw Unsupported("no sub-devices");
    const cl_device_partition_property oneCore[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                    CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id id = nullptr;
    check(clCreateSubDevices(job.device().id(), oneCore, 1, &id, nullptr));
    const host::Device part(id);
    const auto out = part.buffer<int>(n);
    const host::Kernel kernel =
        part.kernel("kernel void fill(global int* out) { out[get_global_id(0)] = get_global_id(0); }");
    job.step([=] { kernel.run({{n}}, out); });
    job.result([=] { return Digest::of(out.read()); });
}

WORKLOAD("runtime/compile-link-run", {1}, "") {
    job.step([&job, n, out = job.output<int>(n), serial = 0]() mutable {
        const host::Device& device = job.device();
        // The serial number keeps a cache from answering.
        const host::Program parts[] = {
            device.program(fmt::format("int answer(int unused) {{ return unused == {} ? 0 : 42; }}", ++serial)),
            device.program("int answer(int); kernel void ask(global int* out) { *out = answer(-1); }")};
        for (const host::Program& part : parts)
            check(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
        const cl_program inputs[] = {parts[0], parts[1]};
        const auto linked =
            create<host::Program>(clLinkProgram, device.context(), 0, nullptr, "", 2, inputs, nullptr, nullptr);
        device.kernel(linked, "ask").run({{n}}, out);
    });
}

WORKLOAD("runtime/load-binary-run", {256}, "") {
    const host::Program original = job.device().build(increment);
    std::vector<unsigned char> bytes(host::info<size_t>(clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES));
    unsigned char* target = bytes.data();
    check(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof target, static_cast<void*>(&target), nullptr));
    job.step([&job, n, bytes, values = job.counters<int>(n)] {
        cl_device_id id = job.device().id();
        const size_t size = bytes.size();
        const unsigned char* data = bytes.data();
        const auto loaded =
            create<host::Program>(clCreateProgramWithBinary, job.device().context(), 1, &id, &size, &data, nullptr);
        check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
        job.device().kernel(loaded, "increment").run({{n}}, values);
    });
}

} // namespace
} // namespace bench
