// Jobs at their usual size and at ten times it. Each is run once, builds included, for its time and its peak memory.

#include "host/command_buffer.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using host::create;
using host::Event;

constexpr size_t items = 256;

/// `line` n times, with {0} for its number.
std::string repeated(const std::string& line, size_t n) {
    std::string text;
    for (size_t number = 0; number < n; ++number)
        text += fmt::format(fmt::runtime(line), number) + '\n';
    return text;
}

Workload longKernel(const std::string& name, size_t usual, const std::string& line) {
    return {"growth/kernel-" + name, {usual, 10 * usual}, "", [line](Job& job, size_t n) {
                const std::string source = R"(
                    kernel void generated(global uint* out, global const uint* in) {
                        local uint shared[64];
                        uint i = get_global_id(0), lane = get_local_id(0), a = in[i], b = i;)" +
                                           repeated(line, n) + "out[i] = a ^ b; }";
                job.step([&job, source, out = job.output<cl_uint>(items), in = job.bits<cl_uint>(items + n)] {
                    job.device().kernel(source).run({{items}, {64}}, out, in);
                });
            }};
}

const Workload longKernels[] = {
    longKernel("arithmetic-lines", 2000, "a = a * 5 + (b ^ {0}); b += a >> 7;"),
    longKernel("load-lines", 2000, "a = a * 5 + in[i + {0}];"),
    longKernel("store-lines", 2000, "out[i] = a; a = a * 5 + (b ^ {0});"),
    longKernel("branch-lines", 2000, "if ((a >> {0} % 13) & 1) a = a * 5 + {0}; else b ^= a++;"),
    longKernel("guarded-load-lines", 2000, "if ((a >> {0} % 13) & 1) a += in[i + {0}]; else b ^= a++;"),
    longKernel("barriers", 50,
               "shared[lane] = a; barrier(CLK_LOCAL_MEM_FENCE); a += shared[(lane + {0}) % 64] * 3; "
               "barrier(CLK_LOCAL_MEM_FENCE);"),
};

Workload manyKernels(const std::string& name, bool launchAll) {
    return {"growth/" + name, {50, 500}, "", [launchAll](Job& job, size_t n) {
                const std::string source = repeated(
                    "kernel void k{0}(global uint* a) {{ size_t i = get_global_id(0); a[i] = a[i] * 3 + {0}; }}", n);
                job.step([&job, source, launched = launchAll ? n : 1, values = job.counters<cl_uint>(items)] {
                    const host::Program program = job.device().build(source);
                    for (size_t i = 0; i < launched; ++i)
                        job.device().kernel(program, fmt::format("k{}", i)).run({{items}}, values);
                });
            }};
}

const Workload programs[] = {manyKernels("kernels-one-launched", false), manyKernels("kernels-all-launched", true)};

/// A kernel whose code has been built, so that the row does not count that.
host::Kernel readyKernel(Job& job) {
    const host::Kernel kernel = job.kernel("increment", job.counters<int>(items));
    kernel.run({{items}});
    return kernel;
}

Workload pendingCommands(const std::string& name, cl_command_queue_properties flags) {
    return {"growth/" + name, {10'000, 100'000}, increment, [flags](Job& job, size_t n) {
                job.step([&job, n, flags, kernel = readyKernel(job)] {
                    const host::Device& device = job.device();
                    const auto queue = create<host::Queue>(clCreateCommandQueue, device.context(), device.id(), flags);
                    const auto gate = create<Event>(clCreateUserEvent, device.context());
                    device.finish();
                    Event last = gate;
                    for (size_t i = 0; i < n; ++i) {
                        const Event before = last;
                        check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 1, before.address(),
                                                     last.out()));
                    }
                    check(clSetUserEventStatus(gate, CL_COMPLETE));
                    check(clFinish(queue));
                });
            }};
}

const Workload queues[] = {pendingCommands("pending-in-order", 0),
                           pendingCommands("pending-out-of-order", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};

WORKLOAD("growth/live-buffers", {10'000, 100'000}, "") {
    job.step([&job, n] {
        std::vector<Buffer<int>> buffers;
        buffers.reserve(n);
        for (size_t i = 0; i < n; ++i)
            buffers.push_back(job.device().buffer<int>(16 + i % 64));
    });
}

WORKLOAD("growth/live-events", {10'000, 100'000}, increment) {
    job.step([n, kernel = readyKernel(job)] {
        std::vector<Event> events(n);
        for (Event& event : events)
            kernel.enqueue({{items}}, event.out());
        check(clWaitForEvents(n, std::vector<cl_event>(events.begin(), events.end()).data()));
    });
}

WORKLOAD("growth/recorded-launches", {10'000, 100'000}, increment) {
    job.require("cl_khr_command_buffer");
    job.step([&job, n, kernel = readyKernel(job)] {
        const host::CommandBuffer buffer(job.device());
        for (size_t i = 0; i < n; ++i)
            buffer.launch(kernel, {{items}});
        buffer.finalize();
        buffer.enqueue();
    });
}

} // namespace
} // namespace bench
