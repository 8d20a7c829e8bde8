// Reading and writing images from kernels.

#include "harness/test.hpp"

namespace conformance {
namespace {

using Color = std::array<float, 4>;
using Bytes = std::vector<cl_uchar>;

struct Encoding {
    cl_image_format format;
    Color written;
    Bytes stored;
    Color read;
};

bool supported(const cl_image_format& format) {
    std::vector<cl_image_format> formats(1000);
    cl_uint count = 0;
    check(clGetSupportedImageFormats(device().context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(),
                                     formats.data(), &count));
    return std::any_of(formats.begin(), formats.begin() + count,
                       [&](const cl_image_format& entry) { return std::memcmp(&entry, &format, sizeof format) == 0; });
}

/// `suffix` and `type` are those of the image functions: "f" and "float", say.
void checkEncodings(const char* suffix, const char* type, const std::vector<Encoding>& encodings) {
    const Program program = device().build(fmt::format(R"(
        kernel void store(write_only image2d_t image, float4 color) {{ write_image{0}(image, (int2)(1, 0), convert_{1}4(color)); }}
        kernel void load(read_only image2d_t image, global float4* out) {{ *out = convert_float4(read_image{0}(image, (int2)(1, 0))); }})",
                                                       suffix, type));
    for (const auto& [format, written, stored, read] : encodings) {
        if (!supported(format))
            continue;
        SCOPED_TRACE(
            fmt::format("order {:#x}, type {:#x}", format.image_channel_order, format.image_channel_data_type));
        Bytes texels(3 * stored.size(), 0xEE);
        Bytes expected = texels;
        std::ranges::copy(stored, expected.begin() + std::ssize(stored));
        const Memory image = device().image2D(format, 3, 1, texels.data());
        const auto out = device().buffer<Color>(1);
        device().kernel(program, "store").run({.global = {1}}, image, written);
        device().kernel(program, "load").run({.global = {1}}, image, out);
        check(clEnqueueReadImage(device().queue(), image, CL_TRUE, std::array<size_t, 3>{}.data(),
                                 std::array<size_t, 3>{3, 1, 1}.data(), 0, 0, texels.data(), 0, nullptr, nullptr));
        EXPECT_EQ(texels, expected);
        EXPECT_THAT(out.read()[0], testing::Pointwise(testing::FloatNear(2e-6F), read));
    }
}

TEST(ImageFunctions, ChannelOrders) {
    REQUIRE("__opencl_c_images");
    const Color color{0.2F, 0.4F, 0.6F, 0.8F};
    checkEncodings("f", "float",
                   {{{CL_R, CL_UNORM_INT8}, color, {51}, {0.2F, 0, 0, 1}},
                    {{CL_A, CL_UNORM_INT8}, color, {204}, {0, 0, 0, 0.8F}},
                    {{CL_RG, CL_UNORM_INT8}, color, {51, 102}, {0.2F, 0.4F, 0, 1}},
                    {{CL_RA, CL_UNORM_INT8}, color, {51, 204}, {0.2F, 0, 0, 0.8F}},
                    {{CL_INTENSITY, CL_UNORM_INT8}, color, {51}, {0.2F, 0.2F, 0.2F, 0.2F}},
                    {{CL_LUMINANCE, CL_UNORM_INT8}, color, {51}, {0.2F, 0.2F, 0.2F, 1}},
                    {{CL_RGBA, CL_UNORM_INT8}, color, {51, 102, 153, 204}, color},
                    {{CL_BGRA, CL_UNORM_INT8}, color, {153, 102, 51, 204}, color},
                    {{CL_ARGB, CL_UNORM_INT8}, color, {204, 51, 102, 153}, color},
                    {{CL_ABGR, CL_UNORM_INT8}, color, {204, 153, 102, 51}, color}});
}

TEST(ImageFunctions, ChannelTypesRoundAndSaturate) {
    REQUIRE("__opencl_c_images");
    checkEncodings("f", "float",
                   {{{CL_RGBA, CL_UNORM_INT8}, {-1, 2, NAN, 0.5F}, {0, 255, 0, 128}, {0, 1, 0, 128 / 255.0F}},
                    {{CL_RGBA, CL_SNORM_INT8}, {-9, 9, NAN, -1}, {128, 127, 0, 129}, {-1, 1, 0, -1}},
                    {{CL_RG, CL_UNORM_INT16}, {1, 0.2F}, {255, 255, 0x33, 0x33}, {1, 0.2F, 0, 1}},
                    {{CL_RG, CL_HALF_FLOAT}, {1, -2}, {0, 0x3C, 0, 0xC0}, {1, -2, 0, 1}},
                    {{CL_RG, CL_FLOAT}, {1, -2}, {0, 0, 0x80, 0x3F, 0, 0, 0, 0xC0}, {1, -2, 0, 1}},
                    {{CL_RGB, CL_UNORM_SHORT_565}, {1, 0, 1 / 31.0F}, {0x01, 0xF8}, {1, 0, 1 / 31.0F, 1}},
                    {{CL_RGBA, CL_UNORM_INT_101010_2}, {1, 0, 0, 1 / 3.0F}, {1, 0, 0xC0, 0xFF}, {1, 0, 0, 1 / 3.0F}}});
    checkEncodings("i", "int",
                   {{{CL_RGBA, CL_SIGNED_INT8}, {-200, 200, -5, 5}, {128, 127, 251, 5}, {-128, 127, -5, 5}},
                    {{CL_R, CL_SIGNED_INT32}, {-2}, {254, 255, 255, 255}, {-2, 0, 0, 1}}});
    checkEncodings(
        "ui", "uint",
        {{{CL_RGBA, CL_UNSIGNED_INT16}, {70000, 1, 256, 0}, {255, 255, 1, 0, 0, 1, 0, 0}, {65535, 1, 256, 0}}});
}

TEST(ImageFunctions, EverySrgbValue) {
    REQUIRE("cl_khr_srgb_image_writes");
    const auto texels = tabulate<cl_uchar>(256 * 4, [](size_t i) { return i / 4; });
    const Memory copy = device().image2D({CL_sRGBA, CL_UNORM_INT8}, 256, 1);
    const auto out = device().buffer<Color>(256);
    const Kernel kernel = device().kernel(R"(
        kernel void k(read_only image2d_t from, write_only image2d_t to, global float4* out) {
            int2 at = (int2)(get_global_id(0), 0);
            write_imagef(to, at, out[at.x] = read_imagef(from, at));
        })");
    const Memory original = device().image2D({CL_sRGBA, CL_UNORM_INT8}, 256, 1, texels.data());
    kernel.run({.global = {256}}, original, copy, out);
    kernel.run({.global = {256}}, copy, original, out);
    const auto colors = out.read();
    for (int value = 0; value < 256; ++value) {
        const double c = value / 255.0;
        EXPECT_NEAR(colors[value][1], c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4), 1e-5);
        EXPECT_NEAR(colors[value][3], c, 1e-6);
    }
}

/// The texel that index `i` stands for along an axis, or -1 for the border.
int address(int i, int size, cl_addressing_mode mode) {
    const int folded = (i % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case CL_ADDRESS_REPEAT: return folded % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return folded < size ? folded : 2 * size - 1 - folded;
    case CL_ADDRESS_CLAMP_TO_EDGE: return std::clamp(i, 0, size - 1);
    default: return i >= 0 && i < size ? i : -1;
    }
}

struct Shape {
    const char* type;
    cl_mem_object_type objectType;
    const char* coordinate;
    int dimensions;
    std::array<int, 3> size; ///< The axis after the last dimension holds the layers.
};

struct Sample {
    double value = 0;
    /// Of the texels that it blends.
    double largest = 0;

    /// The specification leaves the precision of filtering undefined ("Precision of Addressing and Filter Modes").
    /// Khronos's tests allow 2^-7 of the largest texel, and two roundings.
    [[nodiscard]] double filterTolerance() const { return (0x1p-7 + 2 * 0x1p-23) * largest; }
};

Sample sample(const Shape& shape, const std::vector<float>& texels, const Color& at, cl_addressing_mode mode,
              bool linear) {
    Sample result;
    for (int corner = 0; corner < 8; ++corner) {
        double weight = 1;
        int index = 0;
        for (int axis = 2; axis >= 0; --axis) {
            const int size = shape.size[axis];
            const int step = corner >> axis & 1;
            const bool spatial = axis < shape.dimensions;
            const double u = spatial ? at[axis] * size - (linear ? 0.5 : 0) : std::rint(at[axis]);
            const double fraction = linear ? u - std::floor(u) : 0;
            const int i =
                address(static_cast<int>(std::floor(u)) + step, size, spatial ? mode : CL_ADDRESS_CLAMP_TO_EDGE);
            weight *= i < 0 ? 0 : step != 0 ? fraction : 1 - fraction;
            index = index * size + std::max(i, 0);
        }
        result.value += weight * texels[index];
        result.largest = std::max<double>(result.largest, weight > 0 ? std::abs(texels[index]) : 0);
    }
    return result;
}

/// Weft filters floats in full precision, except where a GPU's texture units do it.
bool filtersExactly(const Shape& shape, cl_addressing_mode mode) {
    const bool repeats = mode == CL_ADDRESS_REPEAT || mode == CL_ADDRESS_MIRRORED_REPEAT;
    const bool suitsTextureUnits = shape.objectType == CL_MEM_OBJECT_IMAGE2D || (shape.dimensions == 3 && !repeats);
    return onWeft() && (!suitsTextureUnits || device().info<cl_device_type>(CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU);
}

TEST(ImageFunctions, EveryShapeAddressingAndFilter) {
    REQUIRE("__opencl_c_images");
    for (const Shape& shape : {Shape{"image1d_t", CL_MEM_OBJECT_IMAGE1D, "x", 1, {7, 1, 1}},
                               Shape{"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, "xy", 1, {7, 3, 1}},
                               Shape{"image2d_t", CL_MEM_OBJECT_IMAGE2D, "xy", 2, {7, 5, 1}},
                               Shape{"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, "xyzw", 2, {7, 5, 3}},
                               Shape{"image3d_t", CL_MEM_OBJECT_IMAGE3D, "xyzw", 3, {7, 5, 3}}}) {
        const auto texels = rng().values(shape.size[0] * shape.size[1] * shape.size[2], 0.0F, 1.0F);
        cl_image_desc description{};
        description.image_type = shape.objectType;
        description.image_width = shape.size[0];
        description.image_height = shape.size[1];
        description.image_depth = shape.size[2];
        description.image_array_size = shape.size[std::min(shape.dimensions, 2)];
        const Memory image = device().image({CL_R, CL_FLOAT}, description, texels.data(), CL_MEM_READ_ONLY);
        const Kernel kernel = device().kernel(fmt::format(R"(
            kernel void k(read_only {} image, sampler_t sampler, global float4* at, global float* out) {{
                out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].{}).x;
            }})",
                                                          shape.type, shape.coordinate));

        // Odd multiples of 1/256 are exact, and never on the edge between two texels.
        std::vector<Color> points(200);
        for (Color& point : points)
            std::ranges::generate(point, [] { return static_cast<float>(rng().between(-200, 350) * 2 + 1) / 256; });
        const auto out = device().buffer<float>(points.size());
        for (const cl_addressing_mode mode :
             {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
            for (const bool linear : {false, true}) {
                kernel.run({.global = {points.size()}}, image,
                           device().sampler(true, mode, linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST),
                           device().buffer(points), out);
                const auto results = out.read();
                const bool exact = !linear || filtersExactly(shape, mode);
                for (size_t i = 0; i < points.size(); ++i) {
                    const Sample expected = sample(shape, texels, points[i], mode, linear);
                    ASSERT_NEAR(results[i], expected.value, exact ? 1e-5 : expected.filterTolerance())
                        << shape.type << ", mode " << mode << (linear ? ", linear, at " : ", at ")
                        << testing::PrintToString(points[i]);
                }
            }
        }
    }
}

TEST(ImageFunctions, ReadWriteVolumeAndQueries) {
    REQUIRE("__opencl_c_read_write_images");
    REQUIRE("__opencl_c_3d_image_writes");
    const auto texels = tabulate<int>(4 * 3 * 2, std::identity());
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE3D;
    description.image_width = 4;
    description.image_height = 3;
    description.image_depth = 2;
    const auto out = device().buffer<int>(texels.size());
    device()
        .kernel(R"(
        kernel void k(read_write image3d_t image, global int* out) {
            int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0), size = get_image_dim(image);
            bool known = get_image_channel_order(image) == CLK_R && get_image_channel_data_type(image) == CLK_SIGNED_INT32;
            write_imagei(image, at, read_imagei(image, at) + size.x * 100 + size.y * 1000 + size.z * 10000);
            atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
            out[get_global_linear_id()] = known ? read_imagei(image, at).x : -1;
        })",
                "-cl-std=CL3.0")
        .run({.global = {4, 3, 2}}, device().image({CL_R, CL_SIGNED_INT32}, description, texels.data()), out);
    EXPECT_TRUE(same(out.read(), tabulate<int>(texels.size(), [](size_t i) { return i + 23400; })));
}

TEST(ImageFunctions, WildCoordinatesAreHarmless) {
    REQUIRE_WEFT();
    const std::vector<float> texels(4, 1);
    const std::vector<float> wild{NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 1e30F};
    const Memory source = device().image2D({CL_R, CL_FLOAT}, 1, 4, texels.data());
    const Memory target = device().image2D({CL_R, CL_FLOAT}, 1, 4);
    const auto out = device().buffer<float>(wild.size());
    const Kernel kernel = device().kernel(R"(
        kernel void k(read_only image2d_t from, write_only image2d_t to, sampler_t sampler, global float* at, global float* out) {
            float2 c = at[get_global_id(0)];
            write_imagef(to, convert_int2_sat(c) | 1, 1);
            out[get_global_id(0)] = read_imagef(from, sampler, c).x * read_imagef(from, sampler, convert_int2_sat(c)).x;
        })");
    for (const cl_addressing_mode mode : {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
        kernel.run({.global = {wild.size()}}, source, target, device().sampler(true, mode, CL_FILTER_LINEAR),
                   device().buffer(wild), out);
        EXPECT_THAT(out.read(), testing::Each(mode == CL_ADDRESS_NONE ? 0.0F : 1.0F));
    }
}

} // namespace
} // namespace conformance
