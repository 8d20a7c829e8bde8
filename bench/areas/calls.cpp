// The entry points that have no row elsewhere, each called SIZE times.

#include "workload.hpp"

namespace bench {
namespace {

using host::create;
using host::Event;
using host::info;
using host::Memory;

constexpr cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
constexpr size_t small = 64;
constexpr size_t large = 16 * mega;
constexpr size_t corner[3] = {};
constexpr size_t patch[3] = {4, 4, 1};
constexpr const char* source = R"(
    kernel void scale(global float* values, float factor, local float* spare) { values[get_global_id(0)] *= factor; })";

Event completeEvent(cl_context context) {
    auto event = create<Event>(clCreateUserEvent, context);
    check(clSetUserEventStatus(event, CL_COMPLETE));
    return event;
}

/// One object of each kind.
struct Objects {
    const host::Device& device;
    cl_context context = device.context();
    cl_command_queue queue = device.queue();
    host::Program program = device.build(source, "-cl-kernel-arg-info");
    host::Kernel kernel = device.kernel(program, "scale");
    std::vector<char> bytes = std::vector<char>(large, 1);
    Buffer<char> buffer = device.buffer(bytes);
    Memory image = device.image2D(rgba, 64, 64, bytes.data());
    /// A driver may wait for every open user event when its context is released.
    Event event = completeEvent(context);
};

/// `size` is the number of calls in one repetition.
Workload call(const std::string& name, void (*make)(Objects&), size_t size = 100) {
    return {"calls/" + name, {size}, "", [make](Job& job, size_t n) {
                job.step([make, n, objects = std::make_shared<Objects>(job.device())] {
                    for (size_t i = 0; i < n; ++i)
                        make(*objects);
                });
            }};
}

template <size_t bytes, cl_mem_flags flags>
void createBuffer(Objects& o) {
    create<Memory>(clCreateBuffer, o.context, flags, bytes, flags == CL_MEM_READ_WRITE ? nullptr : o.bytes.data());
}

template <size_t side>
void createImage(Objects& o) {
    o.device.image2D(rgba, side, side, o.bytes.data());
}

template <size_t bytes>
void mapBuffer(Objects& o) {
    void* mapped = create<void*>(clEnqueueMapBuffer, o.queue, o.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                 0, nullptr, nullptr);
    check(clEnqueueUnmapMemObject(o.queue, o.buffer, mapped, 0, nullptr, nullptr));
}

template <size_t bytes>
void useSharedMemory(Objects& o) {
    void* shared = clSVMAlloc(o.context, CL_MEM_READ_WRITE, bytes, 0);
    if (!shared)
        throw Unsupported("no shared memory");
    check(clEnqueueSVMMemcpy(o.queue, CL_TRUE, shared, o.bytes.data(), bytes, 0, nullptr, nullptr));
    clSVMFree(o.context, shared);
}

const Workload queries[] = {
    call("list-devices", [](Objects&) { host::matchingDevices({}); }),
    call("device-number", [](Objects& o) { o.device.info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE); }),
    call("device-version", [](Objects& o) { o.device.info<std::string>(CL_DEVICE_VERSION); }),
    call("device-extensions", [](Objects& o) { o.device.info<std::string>(CL_DEVICE_EXTENSIONS); }),
    call("context-info",
         [](Objects& o) { info<std::vector<cl_device_id>>(clGetContextInfo, o.context, CL_CONTEXT_DEVICES); }),
    call("queue-info", [](Objects& o) { info<cl_device_id>(clGetCommandQueueInfo, o.queue, CL_QUEUE_DEVICE); }),
    call("memory-info", [](Objects& o) { info<size_t>(clGetMemObjectInfo, o.buffer, CL_MEM_SIZE); }),
    call("image-info", [](Objects& o) { info<size_t>(clGetImageInfo, o.image, CL_IMAGE_WIDTH); }),
    call("image-formats",
         [](Objects& o) {
             std::array<cl_image_format, 256> formats;
             check(clGetSupportedImageFormats(o.context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(),
                                              formats.data(), nullptr));
         }),
    call("event-info", [](Objects& o) { info<cl_int>(clGetEventInfo, o.event, CL_EVENT_COMMAND_EXECUTION_STATUS); }),
    call("build-log", [](Objects& o) { o.device.buildLog(o.program); }),
    call("program-binary",
         [](Objects& o) {
             info<size_t>(clGetProgramInfo, o.program, CL_PROGRAM_BINARY_SIZES);
             char* place = o.bytes.data();
             check(clGetProgramInfo(o.program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place), nullptr));
         }),
    call("kernel-info", [](Objects& o) { info<std::string>(clGetKernelInfo, o.kernel, CL_KERNEL_FUNCTION_NAME); }),
    call("argument-info", [](Objects& o) { info<std::string>(clGetKernelArgInfo, o.kernel, 0, CL_KERNEL_ARG_NAME); }),
    call("group-info", [](Objects& o) { o.kernel.maxGroupSize(); }),
    call("unknown-query", [](Objects& o) { clGetDeviceInfo(o.device.id(), 0x7777, 0, nullptr, nullptr); }),
};

const Workload objects[] = {
    call(
        "create-context", [](Objects& o) { host::Device(o.device.id()); }, 10),
    call("create-queue", [](Objects& o) { create<host::Queue>(clCreateCommandQueue, o.context, o.device.id(), 0); }),
    call("create-buffer-small", createBuffer<small, CL_MEM_READ_WRITE>),
    call("create-buffer-large", createBuffer<large, CL_MEM_READ_WRITE>),
    call("create-copied-buffer-small", createBuffer<small, CL_MEM_COPY_HOST_PTR>),
    call("create-copied-buffer-large", createBuffer<large, CL_MEM_COPY_HOST_PTR>, 1),
    call("create-host-buffer", createBuffer<large, CL_MEM_USE_HOST_PTR>, 10),
    call("create-image-small", createImage<4>),
    call("create-image-large", createImage<2048>, 1),
    call("create-sampler", [](Objects& o) { o.device.sampler(false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST); }),
    call("create-program", [](Objects& o) { o.device.program(source); }),
    call(
        "build-again", [](Objects& o) { o.device.build(source); }, 1),
    call("create-kernel", [](Objects& o) { o.device.kernel(o.program, "scale"); }),
    call("create-user-event", [](Objects& o) { completeEvent(o.context); }),
    call("retain-release", [](Objects& o) { static_cast<void>(Memory(o.image)); }),
    call("set-arguments", [](Objects& o) { o.kernel.setArguments(o.buffer, 2.0F, Local{small}); }),
    call("shared-memory-small", useSharedMemory<small>),
    call("shared-memory-large", useSharedMemory<large>, 1),
};

const Workload commands[] = {
    call("flush", [](Objects& o) { check(clFlush(o.queue)); }),
    call("finish", [](Objects& o) { o.device.finish(); }),
    call("marker", [](Objects& o) { check(clEnqueueMarkerWithWaitList(o.queue, 0, nullptr, Event().out())); }),
    call("barrier", [](Objects& o) { check(clEnqueueBarrierWithWaitList(o.queue, 0, nullptr, nullptr)); }),
    call("migrate",
         [](Objects& o) { check(clEnqueueMigrateMemObjects(o.queue, 1, o.buffer.address(), 0, 0, nullptr, nullptr)); }),
    call("map-small", mapBuffer<small>),
    call("map-large", mapBuffer<large>, 10),
    call("read-small",
         [](Objects& o) {
             check(clEnqueueReadBuffer(o.queue, o.buffer, CL_TRUE, 0, small, o.bytes.data(), 0, nullptr, nullptr));
         }),
    call("write-small",
         [](Objects& o) {
             check(clEnqueueWriteBuffer(o.queue, o.buffer, CL_FALSE, 0, small, o.bytes.data(), 0, nullptr, nullptr));
         }),
    call("copy-small",
         [](Objects& o) {
             check(clEnqueueCopyBuffer(o.queue, o.buffer, o.buffer, 0, small, small, 0, nullptr, nullptr));
         }),
    call("fill-small",
         [](Objects& o) {
             check(clEnqueueFillBuffer(o.queue, o.buffer, o.bytes.data(), 4, 0, small, 0, nullptr, nullptr));
         }),
    call("read-image-small",
         [](Objects& o) {
             check(clEnqueueReadImage(o.queue, o.image, CL_TRUE, corner, patch, 0, 0, o.bytes.data(), 0, nullptr,
                                      nullptr));
         }),
    call("fill-image-small",
         [](Objects& o) {
             check(clEnqueueFillImage(o.queue, o.image, o.bytes.data(), corner, patch, 0, nullptr, nullptr));
         }),
};

} // namespace
} // namespace bench
