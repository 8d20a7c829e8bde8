// What a program waits for besides its kernels: launches, allocation and transfers.

#include "host/command_buffer.hpp"
#include "workload.hpp"

namespace bench {
namespace {

constexpr const char* smallKernels = R"(
    kernel void increment(global int* out, global const int* in) { out[get_global_id(0)] = in[get_global_id(0)] + 1; }
    kernel void fill(global int* out) { out[get_global_id(0)] = get_global_id(0); })";

WORKLOAD("launches/one-item", {1}, smallKernels) {
    job.launch("increment", {{n}}, job.output<int>(n), job.input(n, 0, 9));
}

WORKLOAD("launches/chained", {1000}, smallKernels) {
    const auto values = job.counters<int>(256);
    job.step([n, kernel = job.kernel("increment", values, values), range = Range{{256}}] {
        for (size_t i = 0; i < n; ++i)
            kernel.enqueue(range);
    });
}

// The same launches as above, from a command buffer.
WORKLOAD("launches/replayed", {1000}, smallKernels) {
    job.require("cl_khr_command_buffer");
    const auto values = job.counters<int>(256);
    const host::Kernel kernel = job.kernel("increment", values, values);
    const host::CommandBuffer buffer(job.device());
    for (size_t i = 0; i < n; ++i)
        buffer.launch(kernel, {{256}});
    buffer.finalize();
    job.step([buffer] { buffer.enqueue(); });
}

/// Host memory that the steps read into, and that is compared.
std::shared_ptr<std::vector<int>> hostOutput(Job& job, size_t count) {
    auto values = std::make_shared<std::vector<int>>(count);
    job.result([values] { return Digest::of(*values); });
    return values;
}

WORKLOAD("launches/write-launch-read", {1024}, smallKernels) {
    const size_t bytes = n * sizeof(int);
    const auto buffer = job.scratch<int>(n);
    job.step([&job, bytes, buffer, in = job.random().values(n, 0, 99), out = hostOutput(job, n),
              kernel = job.kernel("increment", buffer, buffer), range = Range{{n}}] {
        check(clEnqueueWriteBuffer(job.queue(), buffer, CL_FALSE, 0, bytes, in.data(), 0, nullptr, nullptr));
        kernel.enqueue(range);
        check(clEnqueueReadBuffer(job.queue(), buffer, CL_TRUE, 0, bytes, out->data(), 0, nullptr, nullptr));
    });
}

// Parameters in a buffer that is made for each launch, as Python programs often pass them.
WORKLOAD("launches/fresh-input", {100}, smallKernels) {
    job.step(
        [&job, n, in = job.random().values(256, 0, 99), out = job.output<int>(256), kernel = job.kernel("increment")] {
            for (size_t i = 0; i < n; ++i) {
                const auto buffer = job.device().buffer(in, CL_MEM_READ_ONLY);
                kernel.setArguments(out, buffer);
                kernel.enqueue({{in.size()}});
            }
        });
}

WORKLOAD("launches/with-events", {100}, smallKernels) {
    const auto values = job.counters<int>(256);
    job.step([n, kernel = job.kernel("increment", values, values), range = Range{{256}}] {
        for (size_t i = 0; i < n; ++i)
            kernel.enqueue(range, host::Event().out());
    });
}

WORKLOAD("allocation/create-fill-release-MiB", {40}, smallKernels) {
    job.step([&job, bytes = n * mega, last = hostOutput(job, 1), kernel = job.kernel("fill")] {
        const auto buffer =
            host::create<host::Memory>(clCreateBuffer, job.device().context(), CL_MEM_READ_WRITE, bytes, nullptr);
        kernel.setArguments(buffer);
        kernel.enqueue({{bytes / sizeof(int)}});
        check(clEnqueueReadBuffer(job.queue(), buffer, CL_TRUE, bytes - sizeof(int), sizeof(int), last->data(), 0,
                                  nullptr, nullptr));
    });
}

/// Square arrays of four-byte elements, on the host and on the device.
struct Transfer {
    cl_command_queue queue;
    size_t pitch;
    size_t bytes;
    const int* hostIn;
    int* hostOut;
    /// Buffers, or images.
    cl_mem in;
    cl_mem out;
    /// For a buffer, all but the first row and column.
    size_t origin[3];
    size_t region[3];
};

Workload transfer(const std::string& name, cl_int (*enqueue)(const Transfer&)) {
    return {"transfers/" + name, {1024, 4096, 8192}, "", [name, enqueue](Job& job, size_t n) {
                const auto hostIn = std::make_shared<std::vector<int>>(job.random().values<int>(n * n));
                Transfer t{job.queue(), n * 4,   n * n * 4, hostIn->data(), hostOutput(job, n * n)->data(),
                           nullptr,     nullptr, {},        {n, n, 1}};
                if (name.ends_with("image")) {
                    t.in = job.inputImage({CL_RGBA, CL_UNORM_INT8}, n, n);
                    t.out = name.starts_with("read") ? nullptr : job.outputImage(n, n, 0).get();
                } else {
                    t.in = job.input(*hostIn);
                    t.out = job.output<int>(n * n);
                    t.origin[0] = 4;
                    t.origin[1] = 1;
                    t.region[0] = t.pitch - 4;
                    t.region[1] = n - 1;
                }
                job.step([t, enqueue, hostIn] { check(enqueue(t)); });
            }};
}

const Workload transfers[] = {
    transfer("write",
             [](const Transfer& t) {
                 return clEnqueueWriteBuffer(t.queue, t.out, CL_TRUE, 0, t.bytes, t.hostIn, 0, nullptr, nullptr);
             }),
    transfer("read",
             [](const Transfer& t) {
                 return clEnqueueReadBuffer(t.queue, t.in, CL_TRUE, 0, t.bytes, t.hostOut, 0, nullptr, nullptr);
             }),
    transfer("copy",
             [](const Transfer& t) {
                 return clEnqueueCopyBuffer(t.queue, t.in, t.out, 0, 0, t.bytes, 0, nullptr, nullptr);
             }),
    transfer("fill",
             [](const Transfer& t) {
                 return clEnqueueFillBuffer(t.queue, t.out, t.hostIn, 4, 0, t.bytes, 0, nullptr, nullptr);
             }),
    transfer("write-rectangle",
             [](const Transfer& t) {
                 return clEnqueueWriteBufferRect(t.queue, t.out, CL_TRUE, t.origin, t.origin, t.region, t.pitch, 0,
                                                 t.pitch, 0, t.hostIn, 0, nullptr, nullptr);
             }),
    transfer("read-rectangle",
             [](const Transfer& t) {
                 return clEnqueueReadBufferRect(t.queue, t.in, CL_TRUE, t.origin, t.origin, t.region, t.pitch, 0,
                                                t.pitch, 0, t.hostOut, 0, nullptr, nullptr);
             }),
    transfer("copy-rectangle",
             [](const Transfer& t) {
                 return clEnqueueCopyBufferRect(t.queue, t.in, t.out, t.origin, t.origin, t.region, t.pitch, 0, t.pitch,
                                                0, 0, nullptr, nullptr);
             }),
    transfer("write-image",
             [](const Transfer& t) {
                 return clEnqueueWriteImage(t.queue, t.out, CL_TRUE, t.origin, t.region, 0, 0, t.hostIn, 0, nullptr,
                                            nullptr);
             }),
    transfer("read-image",
             [](const Transfer& t) {
                 return clEnqueueReadImage(t.queue, t.in, CL_TRUE, t.origin, t.region, 0, 0, t.hostOut, 0, nullptr,
                                           nullptr);
             }),
    transfer("copy-image",
             [](const Transfer& t) {
                 return clEnqueueCopyImage(t.queue, t.in, t.out, t.origin, t.origin, t.region, 0, nullptr, nullptr);
             }),
    transfer("fill-image",
             [](const Transfer& t) {
                 const float colour[4] = {1, 0, 0.2F, 1};
                 return clEnqueueFillImage(t.queue, t.out, colour, t.origin, t.region, 0, nullptr, nullptr);
             }),
};

} // namespace
} // namespace bench
