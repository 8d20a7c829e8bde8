// Buffers: transfers of every shape, host pointers, sub-buffers and lifetimes.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using Bytes = std::vector<cl_uchar>;
using Triple = std::array<size_t, 3>;

/// A random place for a box, within `bytes`.
struct Rect {
    explicit Rect(const Triple& region)
        : origin{rng().pick<size_t>({0, 5}), rng().pick<size_t>({0, 2}), rng().between<size_t>(0, 1)},
          row(region[0] + rng().pick<size_t>({0, 0, 13})), slice(row * (region[1] + rng().pick<size_t>({0, 0, 3}))),
          bytes(at(0, region[1], region[2])) {}

    size_t at(size_t x, size_t y, size_t z) const {
        return origin[0] + x + (origin[1] + y) * row + (origin[2] + z) * slice;
    }

    Triple origin;
    size_t row;
    size_t slice;
    size_t bytes;
};

void copyModel(Bytes& to, const Rect& target, const Bytes& from, const Rect& source, const Triple& region) {
    for (size_t z = 0; z < region[2]; ++z)
        for (size_t y = 0; y < region[1]; ++y)
            std::memcpy(&to[target.at(0, y, z)], &from[source.at(0, y, z)], region[0]);
}

TEST(Buffers, RectangularWritesCopiesAndReads) {
    for (int round = 0; round < 60; ++round) {
        const Triple region{rng().pick<size_t>({1, 37, 4099}), rng().pick<size_t>({1, 3, 20}),
                            rng().between<size_t>(1, 3)};
        const std::array rects{Rect(region), Rect(region), Rect(region), Rect(region)};
        const auto [in, a, b, out] = rects;
        std::array<Bytes, 4> models;
        std::ranges::transform(rects, models.begin(),
                               [](const Rect& rect) { return rng().values<cl_uchar>(rect.bytes); });
        const auto first = device().buffer(models[1]);
        const auto second = device().buffer(models[2]);
        Bytes result = models[3];
        for (size_t step = 1; step < 4; ++step)
            copyModel(models[step], rects[step], models[step - 1], rects[step - 1], region);

        const Queue& queue = device().queue();
        ASSERT_SUCCESS(clEnqueueWriteBufferRect(queue, first, CL_FALSE, a.origin.data(), in.origin.data(),
                                                region.data(), a.row, a.slice, in.row, in.slice, models[0].data(), 0,
                                                nullptr, nullptr));
        ASSERT_SUCCESS(clEnqueueCopyBufferRect(queue, first, second, a.origin.data(), b.origin.data(), region.data(),
                                               a.row, a.slice, b.row, b.slice, 0, nullptr, nullptr));
        ASSERT_SUCCESS(clEnqueueReadBufferRect(queue, second, CL_TRUE, b.origin.data(), out.origin.data(),
                                               region.data(), b.row, b.slice, out.row, out.slice, result.data(), 0,
                                               nullptr, nullptr));
        ASSERT_TRUE(first.read() == models[1] && second.read() == models[2] && result == models[3])
            << "round " << round;
    }
}

TEST(Buffers, FillsWithEveryPatternSize) {
    for (size_t patternBytes = 1; patternBytes <= 128; patternBytes *= 2) {
        Bytes model = rng().values<cl_uchar>(300'000);
        const auto buffer = device().buffer(model);
        const Bytes pattern = rng().values<cl_uchar>(patternBytes);
        for (const size_t most : {size_t{3}, model.size() / patternBytes - 70}) {
            const size_t offset = rng().between<size_t>(0, 67) * patternBytes;
            const size_t bytes = rng().between<size_t>(most / 2, most) * patternBytes;
            ASSERT_SUCCESS(clEnqueueFillBuffer(device().queue(), buffer, pattern.data(), patternBytes, offset, bytes, 0,
                                               nullptr, nullptr));
            for (size_t done = 0; done < bytes; done += patternBytes)
                std::memcpy(&model[offset + done], pattern.data(), patternBytes);
        }
        EXPECT_TRUE(buffer.read() == model) << patternBytes;
    }
}

TEST(Buffers, UnalignedTransfersLargerThanTheCache) {
    const size_t bytes =
        std::min<size_t>(device().info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 128 << 20) + 100'000;
    Bytes model(bytes + 100);
    rng().fill(model.data(), model.size());
    const auto source = device().buffer(model);
    const auto target = device().buffer(model);
    ASSERT_SUCCESS(clEnqueueCopyBuffer(device().queue(), source, target, 3, 41, bytes, 0, nullptr, nullptr));
    std::memmove(&model[41], &model[3], bytes);
    EXPECT_TRUE(target.read() == model);

    const std::array<cl_uchar, 4> pattern{1, 2, 3, 4};
    ASSERT_SUCCESS(clEnqueueFillBuffer(device().queue(), target, pattern.data(), 4, 12, bytes, 0, nullptr, nullptr));
    std::memcpy(&model[12], pattern.data(), 4);
    for (size_t done = 4; done < bytes; done *= 2)
        std::memcpy(&model[12 + done], &model[12], std::min(done, bytes - done));
    EXPECT_TRUE(target.read() == model);
}

TEST(Buffers, MappingSeesKernelsAndKernelsSeeMappings) {
    const Kernel kernel = device().kernel(incrementSource);
    for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
        // One element in, so that the application's memory has no more than an int's alignment.
        std::vector<int> own(1001);
        const Memory buffer = newBuffer(1000 * sizeof(int), flags, flags == CL_MEM_USE_HOST_PTR ? &own[1] : nullptr);
        const auto map = [&](cl_map_flags how) {
            return static_cast<int*>(create<void*>(clEnqueueMapBuffer, device().queue(), buffer, CL_TRUE, how, 0,
                                                   1000 * sizeof(int), 0, nullptr, nullptr));
        };
        int* mapped = map(CL_MAP_WRITE_INVALIDATE_REGION);
        EXPECT_EQ(mapped == &own[1], flags == CL_MEM_USE_HOST_PTR);
        EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1U);
        std::iota(mapped, mapped + 1000, 0);
        ASSERT_SUCCESS(clEnqueueUnmapMemObject(device().queue(), buffer, mapped, 0, nullptr, nullptr));
        kernel.run({.global = {1000}}, buffer);
        mapped = map(CL_MAP_READ);
        EXPECT_TRUE(same(std::vector(mapped, mapped + 1000), tabulate<int>(1000, [](size_t i) { return i + 1; })));
        EXPECT_STATUS(clEnqueueUnmapMemObject(device().queue(), buffer, mapped + 1, 0, nullptr, nullptr),
                      CL_INVALID_VALUE);
        ASSERT_SUCCESS(clEnqueueUnmapMemObject(device().queue(), buffer, mapped, 0, nullptr, nullptr));
        device().finish();
    }
}

TEST(Buffers, SubBuffersShareTheirParentsBytes) {
    const size_t step = subBufferAlignment() / sizeof(int);
    const auto parent = device().buffer<int>(3 * step);
    const Memory middle = subBuffer(parent, step * sizeof(int), step * sizeof(int));
    device().kernel(incrementSource).run({.global = {step}}, middle);
    EXPECT_TRUE(same(parent.read(), tabulate<int>(3 * step, [&](size_t i) { return i / step == 1; })));
    EXPECT_EQ(info<size_t>(clGetMemObjectInfo, middle, CL_MEM_OFFSET), step * sizeof(int));
    EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, middle, CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
}

TEST(Buffers, OverlappingCopiesAreRefusedAndInterleavedOnesAreNot) {
    const size_t step = subBufferAlignment();
    const Memory parent = newBuffer(4 * step);
    const Queue& queue = device().queue();
    EXPECT_STATUS(clEnqueueCopyBuffer(queue, parent, parent, 0, 9, 10, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
    EXPECT_STATUS(clEnqueueCopyBuffer(queue, parent, parent, 0, 10, 10, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_STATUS(clEnqueueCopyBuffer(queue, subBuffer(parent, 0, 2 * step), subBuffer(parent, step, step), step, 0, 8,
                                      0, nullptr, nullptr),
                  CL_MEM_COPY_OVERLAP);
    const auto copyColumns = [&](size_t x) {
        const Triple from{0, 0, 0};
        const Triple to{x, 1, 0};
        const Triple region{8, 4, 1};
        return clEnqueueCopyBufferRect(queue, parent, parent, from.data(), to.data(), region.data(), 32, 0, 32, 0, 0,
                                       nullptr, nullptr);
    };
    EXPECT_STATUS(copyColumns(8), CL_SUCCESS);
    EXPECT_STATUS(copyColumns(7), CL_MEM_COPY_OVERLAP);
    device().finish();
}

TEST(Buffers, DestructorCallbacksRunLastFirstOnceTheLastUseEnds) {
    static std::atomic<int> order;
    order = 0;
    const Event gate = userEvent();
    {
        const Memory buffer = newBuffer(1024);
        ASSERT_SUCCESS(
            clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { order = order * 10 + 1; }, nullptr));
        ASSERT_SUCCESS(
            clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { order = order * 10 + 2; }, nullptr));
        const int zero = 0;
        ASSERT_SUCCESS(clEnqueueFillBuffer(device().queue(), subBuffer(buffer, 0, 64), &zero, sizeof zero, 0, 64, 1,
                                           gate.address(), nullptr));
    }
    EXPECT_EQ(order, 0);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    device().finish();
    EXPECT_TRUE(eventually([] { return order == 21; }));
}

TEST(Buffers, MigrationKeepsTheContents) {
    const auto values = rng().values<int>(1000);
    const auto buffer = device().buffer(values);
    for (const cl_mem_migration_flags flags : {CL_MIGRATE_MEM_OBJECT_HOST, 0})
        ASSERT_SUCCESS(clEnqueueMigrateMemObjects(device().queue(), 1, buffer.address(), flags, 0, nullptr, nullptr));
    EXPECT_TRUE(same(buffer.read(), values));
    EXPECT_STATUS(clEnqueueMigrateMemObjects(device().queue(), 1, buffer.address(), 8, 0, nullptr, nullptr),
                  CL_INVALID_VALUE);
}

TEST(Buffers, BadCreation) {
    const Context& context = device().context();
    int value = 0;
    EXPECT_STATUS(statusOf(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr),
                  CL_INVALID_VALUE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &value),
                  CL_INVALID_VALUE);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
    EXPECT_STATUS(statusOf(clCreateBuffer, context, 0, 4, &value), CL_INVALID_HOST_PTR);

    const Memory parent = newBuffer(4096, CL_MEM_READ_ONLY);
    const auto sub = [](cl_mem of, cl_mem_flags flags, cl_buffer_region region) {
        return statusOf(clCreateSubBuffer, of, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    EXPECT_STATUS(sub(parent, 0, {1, 8}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    EXPECT_STATUS(sub(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
    EXPECT_STATUS(sub(parent, 0, {0, 4097}), CL_INVALID_VALUE);
    EXPECT_STATUS(sub(parent, CL_MEM_READ_WRITE, {0, 8}), CL_INVALID_VALUE);
    EXPECT_STATUS(sub(subBuffer(parent, 0, 8), 0, {0, 8}), CL_INVALID_MEM_OBJECT);
}

TEST(Buffers, BadTransfers) {
    const Queue& queue = device().queue();
    const Memory buffer = newBuffer(64);
    std::array<char, 64> host{};
    EXPECT_STATUS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 64, host.data(), 0, nullptr, nullptr),
                  CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host.data(), 0, nullptr, nullptr),
                  CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueFillBuffer(queue, buffer, host.data(), 3, 0, 6, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueFillBuffer(queue, buffer, host.data(), 4, 2, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clEnqueueReadBuffer(queue, newBuffer(64, CL_MEM_HOST_WRITE_ONLY), CL_TRUE, 0, 4, host.data(), 0,
                                      nullptr, nullptr),
                  CL_INVALID_OPERATION);
    EXPECT_STATUS(clEnqueueWriteBuffer(queue, newBuffer(64, CL_MEM_HOST_READ_ONLY), CL_TRUE, 0, 4, host.data(), 0,
                                       nullptr, nullptr),
                  CL_INVALID_OPERATION);
    EXPECT_STATUS(
        clEnqueueReadBuffer(Device(device().id()).queue(), buffer, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr),
        CL_INVALID_CONTEXT);

    // Its last row starts at 2^64, which is zero to careless arithmetic.
    const Triple origin{0, 0, 0};
    const Triple region{1, 3, 1};
    EXPECT_STATUS(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), origin.data(), region.data(),
                                          size_t{1} << 63, 0, 0, 0, host.data(), 0, nullptr, nullptr),
                  CL_INVALID_VALUE);
}

} // namespace
} // namespace conformance
