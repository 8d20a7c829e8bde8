// Images as the host sees them: creation, transfers, fills and views.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using Triple = std::array<size_t, 3>;

constexpr cl_image_format oneWord{CL_R, CL_UNSIGNED_INT32};
constexpr Triple zero{0, 0, 0};

/// `size` is in the order of a region: a 1-D array's layers come second.
cl_image_desc describe(cl_mem_object_type type, const Triple& size) {
    cl_image_desc shape{};
    shape.image_type = type;
    shape.image_width = size[0];
    shape.image_height = size[1];
    shape.image_depth = size[2];
    shape.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[1] : size[2];
    return shape;
}

template <typename T>
std::vector<T> readImage(cl_mem image, const Triple& size) {
    std::vector<T> texels(size[0] * size[1] * size[2]);
    check(clEnqueueReadImage(device().queue(), image, CL_TRUE, zero.data(), size.data(), 0, 0, texels.data(), 0,
                             nullptr, nullptr));
    return texels;
}

const std::vector<std::pair<cl_mem_object_type, Triple>> shapes = {
    {CL_MEM_OBJECT_IMAGE1D, {19, 1, 1}}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, {19, 5, 1}},
    {CL_MEM_OBJECT_IMAGE2D, {19, 5, 1}}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, {19, 5, 4}},
    {CL_MEM_OBJECT_IMAGE3D, {19, 5, 4}},
};

TEST(ImageObjects, BoxesMoveBetweenImagesAndBuffers) {
    REQUIRE("__opencl_c_images");
    for (const auto& [type, size] : shapes) {
        const auto source = rng().values<cl_uint>(size[0] * size[1] * size[2]);
        auto model = rng().values<cl_uint>(source.size());
        const Memory from = device().image(oneWord, describe(type, size), source.data());
        const Memory direct = device().image(oneWord, describe(type, size), model.data());
        const Memory staged = device().image(oneWord, describe(type, size), model.data());
        Triple origin{};
        Triple region{};
        for (size_t axis = 0; axis < 3; ++axis) {
            origin[axis] = size[axis] / 3;
            region[axis] = (size[axis] + 1) / 2;
        }
        for (size_t z = 0; z < region[2]; ++z)
            for (size_t y = 0; y < region[1]; ++y)
                std::copy_n(&source[((origin[2] + z) * size[1] + origin[1] + y) * size[0] + origin[0]], region[0],
                            &model[(z * size[1] + y) * size[0]]);

        const Queue& queue = device().queue();
        const Memory buffer = newBuffer(4096);
        ASSERT_SUCCESS(
            clEnqueueCopyImage(queue, from, direct, origin.data(), zero.data(), region.data(), 0, nullptr, nullptr));
        ASSERT_SUCCESS(
            clEnqueueCopyImageToBuffer(queue, from, buffer, origin.data(), region.data(), 12, 0, nullptr, nullptr));
        ASSERT_SUCCESS(
            clEnqueueCopyBufferToImage(queue, buffer, staged, 12, zero.data(), region.data(), 0, nullptr, nullptr));
        EXPECT_TRUE(same(readImage<cl_uint>(direct, size), model)) << type;
        EXPECT_TRUE(same(readImage<cl_uint>(staged, size), model)) << type;
    }
}

TEST(ImageObjects, HostMemoryKeepsItsPitches) {
    REQUIRE("__opencl_c_images");
    auto memory = tabulate<cl_uint>(8 * 4 * 3, [](size_t i) { return i; });
    const Triple size{5, 3, 3};
    cl_image_desc shape = describe(CL_MEM_OBJECT_IMAGE3D, size);
    shape.image_row_pitch = 8 * sizeof(cl_uint);
    shape.image_slice_pitch = 4 * shape.image_row_pitch;
    const auto expected = tabulate<cl_uint>(45, [](size_t i) { return i / 15 * 32 + i / 5 % 3 * 8 + i % 5; });
    const auto copied =
        create<Memory>(clCreateImage, device().context(), CL_MEM_COPY_HOST_PTR, &oneWord, &shape, memory.data());
    const auto used =
        create<Memory>(clCreateImage, device().context(), CL_MEM_USE_HOST_PTR, &oneWord, &shape, memory.data());
    EXPECT_TRUE(same(readImage<cl_uint>(copied, size), expected));
    EXPECT_TRUE(same(readImage<cl_uint>(used, size), expected));

    const Triple origin{1, 1, 2};
    const Triple region{1, 1, 1};
    size_t row = 0;
    size_t slice = 0;
    void* mapped = create<void*>(clEnqueueMapImage, device().queue(), used, CL_TRUE, CL_MAP_READ, origin.data(),
                                 region.data(), &row, &slice, 0, nullptr, nullptr);
    EXPECT_EQ(mapped, &memory[2 * 32 + 8 + 1]);
    EXPECT_EQ(row, shape.image_row_pitch);
    EXPECT_EQ(slice, shape.image_slice_pitch);
    ASSERT_SUCCESS(clEnqueueUnmapMemObject(device().queue(), used, mapped, 0, nullptr, nullptr));
    device().finish();
}

TEST(ImageObjects, FillsConvertTheirColor) {
    REQUIRE("__opencl_c_images");
    const auto filled = [](cl_image_format format, const auto& color) {
        const Triple size{3, 2, 1};
        const Memory image = device().image2D(format, size[0], size[1]);
        check(clEnqueueFillImage(device().queue(), image, color.data(), zero.data(), size.data(), 0, nullptr, nullptr));
        return readImage<cl_uint>(image, size).back();
    };
    EXPECT_EQ(filled({CL_RGBA, CL_UNORM_INT8}, std::array{0.2F, 2.0F, -1.0F, NAN}), 0x0000ff33U);
    EXPECT_EQ(filled({CL_BGRA, CL_UNORM_INT8}, std::array{0.2F, 1.0F, 0.0F, 0.4F}), 0x6633ff00U);
    EXPECT_EQ(filled({CL_RGBA, CL_SIGNED_INT8}, std::array{-200, 200, -1, 5}), 0x05ff7f80U);
    EXPECT_EQ(filled({CL_RGBA, CL_UNSIGNED_INT8}, std::array{256U, 1U, 2U, 3U}), 0x030201ffU);
    REQUIRE_WEFT();
    EXPECT_EQ(filled({CL_RG, CL_SNORM_INT16}, std::array{-2.0F, 1.0F, 0.0F, 0.0F}), 0x7fff8001U);
    EXPECT_EQ(filled({CL_RA, CL_HALF_FLOAT}, std::array{1.0F, 0.0F, 0.0F, -2.0F}), 0xc0003c00U);
    EXPECT_EQ(filled({CL_sRGBA, CL_UNORM_INT8}, std::array{0.5F, 0.0F, 1.0F, 0.2F}), 0x33ff00bcU);
    EXPECT_EQ(filled({CL_RGB, CL_UNORM_INT_101010}, std::array{1.0F, 0.0F, 1.0F, 1.0F}), 0x3ff003ffU);
    EXPECT_EQ(filled({CL_DEPTH, CL_FLOAT}, std::array{0.5F}), 0x3f000000U);
}

TEST(ImageObjects, ViewsShareTheirBuffersBytes) {
    REQUIRE("cl_khr_image2d_from_buffer");
    const size_t pitch = std::max(device().info<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), 8U);
    const auto buffer = device().buffer<cl_uint>(2 * pitch);
    const Triple size{3, 2, 1};
    cl_image_desc shape = describe(CL_MEM_OBJECT_IMAGE2D, size);
    shape.image_row_pitch = pitch * sizeof(cl_uint);
    shape.mem_object = buffer;
    const auto image = create<Memory>(clCreateImage, device().context(), 0, &oneWord, &shape, nullptr);
    const std::array color{9U, 0U, 0U, 0U};
    ASSERT_SUCCESS(
        clEnqueueFillImage(device().queue(), image, color.data(), zero.data(), size.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(same(buffer.read(), tabulate<cl_uint>(2 * pitch, [&](size_t i) { return i % pitch < 3 ? 9 : 0; })));
    shape.image_height = 3;
    EXPECT_NE(statusOf(clCreateImage, device().context(), 0, &oneWord, &shape, nullptr), CL_SUCCESS);
}

TEST(ImageObjects, BadArguments) {
    REQUIRE("__opencl_c_images");
    const auto creating = [](cl_image_format format, cl_image_desc shape) {
        return statusOf(clCreateImage, device().context(), 0, &format, &shape, nullptr);
    };
    const cl_image_desc flat = describe(CL_MEM_OBJECT_IMAGE2D, {4, 4, 1});
    const auto widest = device().info<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH);
    EXPECT_STATUS(creating({CL_BGRA, CL_FLOAT}, flat), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    EXPECT_STATUS(creating(oneWord, describe(CL_MEM_OBJECT_BUFFER, {4, 4, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
    EXPECT_STATUS(creating(oneWord, describe(CL_MEM_OBJECT_IMAGE2D, {widest + 1, 1, 1})), CL_INVALID_IMAGE_SIZE);
    EXPECT_STATUS(statusOf(clCreateImage3D, device().context(), 0, &oneWord, 4, 4, 1, 0, 0, nullptr),
                  CL_INVALID_IMAGE_SIZE);

    const Queue& queue = device().queue();
    const Memory image = device().image(oneWord, flat);
    std::array<cl_uint, 32> host{};
    const auto reading = [&](cl_mem from, Triple origin, Triple region) {
        return clEnqueueReadImage(queue, from, CL_TRUE, origin.data(), region.data(), 0, 0, host.data(), 0, nullptr,
                                  nullptr);
    };
    EXPECT_STATUS(reading(image, {1, 0, 0}, {4, 1, 1}), CL_INVALID_VALUE);
    EXPECT_STATUS(reading(image, {0, 0, 1}, {1, 1, 1}), CL_INVALID_VALUE);
    EXPECT_STATUS(reading(image, zero, {1, 1, 0}), CL_INVALID_VALUE);
    EXPECT_STATUS(reading(newBuffer(64), zero, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
    const Triple two{2, 2, 1};
    const Triple one{1, 1, 0};
    EXPECT_STATUS(clEnqueueCopyImage(queue, image, image, zero.data(), one.data(), two.data(), 0, nullptr, nullptr),
                  CL_MEM_COPY_OVERLAP);
    EXPECT_STATUS(clEnqueueCopyImage(queue, image, device().image({CL_R, CL_FLOAT}, flat), zero.data(), zero.data(),
                                     two.data(), 0, nullptr, nullptr),
                  CL_IMAGE_FORMAT_MISMATCH);
    EXPECT_STATUS(statusOf(clCreateSampler, device().context(), CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR),
                  CL_INVALID_VALUE);
}

} // namespace
} // namespace conformance
