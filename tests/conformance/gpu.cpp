// Sizes and failures that matter to a device with memory of its own.
#include "harness/test.hpp"

namespace conformance {
namespace {

#define REQUIRE_GPU()                                                                                                  \
    SKIP_UNLESS(device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU, "this is for a GPU")

constexpr std::string_view storeFive = "kernel void k(global int* out) { *out = 5; }";

TEST(Gpu, AGroupMayUseAllLocalMemory) {
    REQUIRE_GPU();
    const auto words = static_cast<cl_uint>(device().info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(cl_uint));
    const auto out = device().buffer<cl_uint>(words);
    const Kernel kernel = device().kernel(R"(
        kernel void k(global uint* out, local uint* all, uint words) {
            for (uint i = get_local_id(0); i < words; i += get_local_size(0))
                all[i] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint i = get_local_id(0); i < words; i += get_local_size(0))
                out[i] = all[words - 1 - i];
        })");
    kernel.run({.global = {256}, .local = {256}}, out, Local{words * sizeof(cl_uint)}, words);
    EXPECT_TRUE(same(out.read(), tabulate<cl_uint>(words, [&](size_t i) { return words - 1 - i; })));
}

TEST(Gpu, RangesMayBeTallerThanTheGrid) {
    REQUIRE_GPU();
    const std::string mergeable = "kernel void k(global uint* out) { const size_t i = get_global_id(D); out[i] += i; }";
    const std::string grouped = R"(
        kernel void k(global uint* out) {
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(D)] += get_group_id(D) * get_local_size(D) + get_local_id(D);
        })";
    for (const auto& [dimension, local, groups] :
         {std::array<size_t, 3>{1, 1, 200000}, {2, 2, 70000}, {1, 512, 40000}}) {
        Range range{.global = {1, 1, 1}, .local = {1, 1, 1}};
        range.local[dimension] = local;
        const size_t items = range.global[dimension] = local * groups;
        for (const std::string& source : {mergeable, grouped}) {
            const auto out = device().buffer<cl_uint>(items);
            const Kernel kernel = device().kernel(source, fmt::format("-DD={}", dimension));
            if (local > kernel.maxGroupSize())
                continue;
            kernel.run(range, out);
            EXPECT_TRUE(same(out.read(), tabulate<cl_uint>(items, std::identity())));
        }
    }
}

TEST(Gpu, TransfersOfEverySizeArriveWhole) {
    REQUIRE_GPU();
    const auto values = rng().values<cl_uchar>((40 << 20) + 3);
    const auto buffer = device().buffer<cl_uchar>(values.size());
    for (size_t bytes = values.size() - 1; bytes > 0; bytes = bytes * 2 / 5) {
        std::vector<cl_uchar> back(bytes + 1, 0xaa);
        const cl_uchar* from = &values[values.size() - bytes];
        ASSERT_SUCCESS(clEnqueueWriteBuffer(device().queue(), buffer, CL_FALSE, 1, bytes, from, 0, nullptr, nullptr));
        ASSERT_SUCCESS(
            clEnqueueReadBuffer(device().queue(), buffer, CL_TRUE, 1, bytes, back.data(), 0, nullptr, nullptr));
        EXPECT_EQ(std::memcmp(back.data(), from, bytes), 0) << bytes;
        EXPECT_EQ(back[bytes], 0xaa);
    }
}

TEST(Gpu, LargeRegionsArriveWhole) {
    REQUIRE_GPU();
    using Sizes = std::array<size_t, 3>;
    for (const Sizes region : {Sizes{1001, 700, 9}, Sizes{5000001, 2, 2}, Sizes{3, 1, 400000}, Sizes{33, 17, 9000}}) {
        const size_t rowPitch = region[0] + 5;
        const size_t slicePitch = rowPitch * (region[1] + 1);
        const auto values = rng().values<cl_uchar>(region[0] * region[1] * region[2]);
        const auto buffer = device().buffer<cl_uchar>(slicePitch * region[2]);
        std::vector<cl_uchar> expected(buffer.size());
        for (size_t row = 0; row < region[1] * region[2]; ++row)
            std::memcpy(&expected[row / region[1] * slicePitch + row % region[1] * rowPitch], &values[row * region[0]],
                        region[0]);

        const Sizes corner{};
        std::vector<cl_uchar> back(values.size());
        ASSERT_SUCCESS(clEnqueueWriteBufferRect(device().queue(), buffer, CL_FALSE, corner.data(), corner.data(),
                                                region.data(), rowPitch, slicePitch, 0, 0, values.data(), 0, nullptr,
                                                nullptr));
        ASSERT_SUCCESS(clEnqueueReadBufferRect(device().queue(), buffer, CL_TRUE, corner.data(), corner.data(),
                                               region.data(), rowPitch, slicePitch, 0, 0, back.data(), 0, nullptr,
                                               nullptr));
        EXPECT_TRUE(buffer.read() == expected);
        EXPECT_TRUE(back == values);
    }
}

TEST(Gpu, LongFillsRepeatEveryPattern) {
    REQUIRE_GPU();
    constexpr size_t bytes = 3 * 128 * 1001;
    for (size_t size = 1; size <= 128; size *= 2) {
        const auto pattern = rng().values<cl_uchar>(size);
        const auto buffer = device().buffer<cl_uchar>(bytes + 2 * size);
        ASSERT_SUCCESS(
            clEnqueueFillBuffer(device().queue(), buffer, pattern.data(), size, size, bytes, 0, nullptr, nullptr));
        EXPECT_TRUE(same(buffer.read(), tabulate<cl_uchar>(buffer.size(), [&](size_t i) {
                             return i < size || i >= size + bytes ? 0 : pattern[i % size];
                         })));
    }
}

TEST(Gpu, PinnedMemoryServesTransfers) {
    REQUIRE_GPU();
    const auto values = rng().values<cl_uchar>(3 << 20);
    const size_t bytes = values.size();
    const Queue& queue = device().queue();
    const auto pinned = create<Memory>(clCreateBuffer, device().context(), CL_MEM_ALLOC_HOST_PTR, 2 * bytes, nullptr);
    auto* host = static_cast<cl_uchar*>(create<void*>(clEnqueueMapBuffer, queue, pinned, CL_TRUE,
                                                      CL_MAP_READ | CL_MAP_WRITE, 0, 2 * bytes, 0, nullptr, nullptr));
    std::ranges::copy(values, host);
    const auto buffer = device().buffer<cl_uchar>(bytes);
    ASSERT_SUCCESS(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, host, 0, nullptr, nullptr));
    ASSERT_SUCCESS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host + bytes, 0, nullptr, nullptr));
    EXPECT_EQ(std::memcmp(host + bytes, values.data(), bytes), 0);
    ASSERT_SUCCESS(clEnqueueUnmapMemObject(queue, pinned, host, 0, nullptr, nullptr));
    device().finish();
}

TEST(Gpu, ReleasedImagesOfOddSizesLeaveNoCopies) {
    REQUIRE_GPU();
    const Kernel kernel = device().kernel(R"(
        kernel void k(global float* out, read_only image2d_t image) {
            const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            *out = read_imagef(image, linear, (float2)(9.0f, 9.0f)).x;
        })");
    const auto out = device().buffer<float>(1);
    // Together they are larger than the GPU's memory, and so nearly alike that each reuses the last one's block.
    constexpr size_t side = 4097;
    const size_t images = device().info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / (side * side * sizeof(cl_float4)) + 1;
    for (size_t i = 0; i < images; ++i) {
        const size_t origin[3] = {};
        const size_t region[3] = {side + 2 * (i % 32), side + i / 32, 1};
        const Memory image = device().image2D({CL_RGBA, CL_FLOAT}, region[0], region[1]);
        const cl_float4 colour{{static_cast<float>(i)}};
        ASSERT_SUCCESS(clEnqueueFillImage(device().queue(), image, &colour, origin, region, 0, nullptr, nullptr));
        kernel.run({.global = {1}}, out, image);
        ASSERT_EQ(out.read()[0], colour.s[0]);
    }
}

TEST(Gpu, AtomicSumsKeepDenormals) {
    REQUIRE_GPU();
    REQUIRE("cl_ext_float_atomics");
    const auto sums = device().buffer<float>({0x1p-149F, 0x1p-149F, 0x1p-126F});
    const Kernel kernel = device().kernel(R"(
        kernel void k(global atomic_float* sums, float tiny, float large) {
            atomic_fetch_add(sums, tiny);
            atomic_fetch_add(sums + 1, large);
            atomic_fetch_sub(sums + 2, tiny);
        })",
                                          "-cl-std=CL3.0");
    kernel.run({.global = {256}}, sums, 0x1p-149F, 1.0F);
    EXPECT_TRUE(same(sums.read(), {257 * 0x1p-149F, 256.0F, 0x1p-126F - 0x1p-141F}));
}

TEST(Gpu, QueuesKeepTheOrderOfTheirEvents) {
    REQUIRE_GPU();
    const auto value = device().buffer<cl_uint>(1);
    const Kernel kernel = device().kernel(R"(
        kernel void k(global volatile uint* value, uint turn) {
            const uint before = *value;
            for (uint delay = 0; delay < turn % 3 * 100; ++delay)
                *value = delay;
            *value = before * 3 + turn;
        })");
    std::array<Queue, 3> queues;
    for (Queue& queue : queues)
        queue = create<Queue>(clCreateCommandQueue, device().context(), device().id(), 0);
    const size_t one = 1;
    cl_uint expected = 0;
    for (int batch = 0; batch < 5; ++batch) {
        std::vector<Event> events(100);
        for (cl_uint turn = 0; turn < events.size(); ++turn) {
            kernel.setArguments(value, turn);
            ASSERT_SUCCESS(clEnqueueNDRangeKernel(queues[rng().between(0, 2)], kernel, 1, nullptr, &one, nullptr,
                                                  turn > 0, turn > 0 ? events[turn - 1].address() : nullptr,
                                                  events[turn].out()));
            expected = expected * 3 + turn;
        }
        for (const Queue& queue : queues)
            ASSERT_SUCCESS(clFlush(queue));
        ASSERT_SUCCESS(clWaitForEvents(1, events.back().address()));
        for (const Event& event : events)
            ASSERT_EQ(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
        ASSERT_EQ(value.read()[0], expected);
    }
}

// The tests below spoil the GPU for the rest of the process, or take all its memory, so each is run by itself.

TEST(GpuAlone, DISABLED_RunningOutOfMemoryLosesNothing) {
    REQUIRE_GPU();
    REQUIRE_WEFT();
    const size_t bytes = device().info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 16;
    const Queue& queue = device().queue();
    const auto fillUp = [&](size_t each) {
        std::vector<Memory> buffers;
        cl_int status = CL_SUCCESS;
        for (int mark = 0; status == CL_SUCCESS && mark < 100; ++mark) {
            auto buffer = create<Memory>(clCreateBuffer, device().context(), 0, each, nullptr);
            status = clEnqueueFillBuffer(queue, buffer, &mark, sizeof mark, 0, 4096, 0, nullptr, nullptr);
            if (status == CL_SUCCESS)
                buffers.push_back(std::move(buffer));
        }
        EXPECT_STATUS(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        for (int mark = 0; const Memory& buffer : buffers) {
            int found = -1;
            check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4092, sizeof found, &found, 0, nullptr, nullptr));
            EXPECT_EQ(found, mark++);
        }
        return buffers.size();
    };
    const size_t first = fillUp(bytes);
    EXPECT_GT(first, 0);
    // The pool now holds blocks of the wrong size.
    EXPECT_GE(fillUp(bytes / 2), 2 * first);
}

TEST(GpuAlone, DISABLED_AFaultFailsItsEventAndSparesTheHost) {
    REQUIRE_GPU();
    REQUIRE_WEFT();
    const auto out = device().buffer<int>(1);
    const Kernel sound = device().kernel(storeFive);
    const Kernel faulty = device().kernel(storeFive);
    sound.run({.global = {1}}, out);

    Event event;
    faulty.setArguments(Memory());
    faulty.enqueue({.global = {1}}, event.out());
    EXPECT_STATUS(clWaitForEvents(1, event.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_STATUS(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_OUT_OF_RESOURCES);
    EXPECT_THROW(sound.run({.global = {1}}, out), Error);
    EXPECT_THROW(out.read(), Error);

    const Device cpu(findDevice({.platform = "Weft", .type = "cpu"}).value());
    const auto result = cpu.buffer<int>(1);
    cpu.kernel(storeFive).run({.global = {1}}, result);
    EXPECT_EQ(result.read()[0], 5);
}

} // namespace
} // namespace conformance
