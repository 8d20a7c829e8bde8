// One context that holds the GPU under test and its platform's CPU.
#include "harness/test.hpp"

namespace conformance {
namespace {

constexpr std::string_view source = R"(
    kernel void advance(global uint* data, uint step) { data[get_global_id(0)] = data[get_global_id(0)] * 3 + step; }
    kernel void paint(write_only image2d_t image) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(image, at, at.x + 1000 * at.y);
    }
    kernel void gather(global uint* out, read_only image2d_t image) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        out[at.y * get_global_size(0) + at.x] = read_imageui(image, at).x;
    })";

class TwoDevices : public testing::Test {
protected:
    void SetUp() override {
        std::array<cl_device_id, 2> ids = {device().id()};
        SKIP_UNLESS(device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU &&
                        clGetDeviceIDs(device().platform(), CL_DEVICE_TYPE_CPU, 1, &ids[1], nullptr) == CL_SUCCESS,
                    "this needs a GPU and a CPU on one platform");
        context = create<Context>(clCreateContext, nullptr, 2, ids.data(), nullptr, nullptr);
        for (size_t i = 0; i < ids.size(); ++i)
            queues[i] = create<Queue>(clCreateCommandQueueWithProperties, context, ids[i], nullptr);
        const char* text = source.data(); // NOLINT(bugprone-suspicious-stringview-data-usage): it is a literal
        program = create<Program>(clCreateProgramWithSource, context, 1, &text, nullptr);
        check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    }

    Buffer<cl_uint> buffer(std::vector<cl_uint> values) const {
        return {queues[0],
                create<Memory>(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(cl_uint),
                               values.data()),
                values.size()};
    }

    /// Enqueues a step on one side, after `previous` if there is one.
    Event advance(size_t side, const Memory& data, size_t items, cl_uint step, const Event& previous = {}) const {
        const Kernel kernel(queues[side], program, "advance");
        kernel.setArguments(data, step);
        Event done;
        check(clEnqueueNDRangeKernel(queues[side], kernel, 1, nullptr, &items, nullptr, previous.get() ? 1 : 0,
                                     previous.get() ? previous.address() : nullptr, done.out()));
        return done;
    }

    Context context;
    std::array<Queue, 2> queues;
    Program program;
};

TEST_F(TwoDevices, EventsOrderWorkAcrossBoth) {
    auto expected = rng().values<cl_uint>(300000);
    const auto data = buffer(expected);
    const auto start = create<Event>(clCreateUserEvent, context);
    Event last = start;
    for (cl_uint step = 0; step < 40; ++step) {
        last = advance(rng().between(0, 1), data, data.size(), step, last);
        for (cl_uint& value : expected)
            value = value * 3 + step;
    }
    ASSERT_SUCCESS(clSetUserEventStatus(start, CL_COMPLETE));
    ASSERT_SUCCESS(clWaitForEvents(1, last.address()));
    EXPECT_TRUE(same(data.read(), expected));
}

TEST_F(TwoDevices, EachWritesItsOwnSubBufferAtOnce) {
    constexpr size_t half = 1 << 18;
    const auto values = rng().values<cl_uint>(2 * half);
    const auto data = buffer(values);
    for (cl_uint side = 0; side < 2; ++side) {
        const cl_buffer_region region{side * half * sizeof(cl_uint), half * sizeof(cl_uint)};
        advance(side, create<Memory>(clCreateSubBuffer, data, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), half, side);
    }
    for (const Queue& queue : queues)
        ASSERT_SUCCESS(clFinish(queue));
    EXPECT_TRUE(same(data.read(), tabulate<cl_uint>(2 * half, [&](size_t i) { return values[i] * 3 + i / half; })));
}

TEST_F(TwoDevices, AnImageWrittenByOneIsReadByTheOther) {
    constexpr size_t width = 67;
    constexpr size_t height = 45;
    const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = height;
    for (size_t painter = 0; painter < 2; ++painter) {
        const auto image = create<Memory>(clCreateImage, context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
        const auto out = buffer(std::vector<cl_uint>(width * height));
        Kernel(queues[painter], program, "paint").run({.global = {width, height}}, image);
        Kernel(queues[1 - painter], program, "gather").run({.global = {width, height}}, out, image);
        EXPECT_TRUE(
            same(out.read(), tabulate<cl_uint>(out.size(), [](size_t i) { return i % width + 1000 * (i / width); })));
    }
}

} // namespace
} // namespace conformance
