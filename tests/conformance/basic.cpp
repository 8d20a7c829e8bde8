// The shortest paths through a driver: a launch, transfers, ids, a built-in and an image.

#include "harness/test.hpp"

namespace conformance {
namespace {

TEST(Basic, OneItemStoresAnInt) {
    const auto out = device().buffer<int>(1);
    device().kernel("kernel void store(global int* out) { *out = -7; }").run({.global = {1}}, out);
    EXPECT_EQ(out.read()[0], -7);
}

TEST(Basic, BlockingTransfersAtRandomOffsets) {
    constexpr size_t size = 16 << 20;
    auto model = rng().values<cl_uchar>(size);
    const auto buffer = device().buffer(model);
    const auto randomSpan = [] {
        const auto offset = rng().between<size_t>(0, size - 1);
        const size_t longest = std::min(size - offset, size_t{1} << rng().between(0, 22));
        return std::pair(offset, rng().between<size_t>(1, longest));
    };

    std::vector<cl_uchar> readBack(size);
    for (int round = 0; round < 300; ++round) {
        const auto [start, written] = randomSpan();
        rng().fill(&model[start], written);
        ASSERT_SUCCESS(clEnqueueWriteBuffer(device().queue(), buffer, CL_TRUE, start, written, &model[start], 0,
                                            nullptr, nullptr));
        for (const auto& [offset, length] : {std::pair(start, written), randomSpan()}) {
            ASSERT_SUCCESS(clEnqueueReadBuffer(device().queue(), buffer, CL_TRUE, offset, length, readBack.data(), 0,
                                               nullptr, nullptr));
            ASSERT_EQ(std::memcmp(readBack.data(), &model[offset], length), 0) << length << " bytes at " << offset;
        }
    }
    EXPECT_TRUE(same(buffer.read(), model));
}

TEST(Basic, LinearIds) {
    const Kernel kernel = device().kernel(R"(
        kernel void ids(global uint* global_ids, global uint* local_ids) {
            size_t at = 0;
            for (int d = get_work_dim() - 1; d >= 0; --d)
                at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
            global_ids[at] = get_global_linear_id();
            local_ids[at] = get_local_linear_id();
        })",
                                          "-cl-std=CL3.0");

    for (int round = 0; round < 12; ++round) {
        Range range;
        size_t items = 1;
        size_t room = std::min<size_t>(kernel.maxGroupSize(), 256);
        for (int dimension = 0; dimension <= round % 3; ++dimension) {
            range.local.push_back(rng().between<size_t>(1, std::min<size_t>(room, 19)));
            range.global.push_back(range.local.back() * rng().between<size_t>(1, 5));
            range.offset.push_back(rng().between<size_t>(0, 1000));
            room /= range.local.back();
            items *= range.global.back();
        }
        const auto localId = [&](size_t at) {
            size_t id = 0;
            size_t stride = 1;
            for (size_t d = 0; d < range.global.size(); at /= range.global[d], stride *= range.local[d], ++d)
                id += at % range.global[d] % range.local[d] * stride;
            return id;
        };
        const auto globalIds = device().buffer<cl_uint>(items, ~0U);
        const auto localIds = device().buffer<cl_uint>(items, ~0U);
        kernel.run(range, globalIds, localIds);
        SCOPED_TRACE("local size " + testing::PrintToString(range.local));
        EXPECT_TRUE(same(globalIds.read(), tabulate<cl_uint>(items, std::identity())));
        EXPECT_TRUE(same(localIds.read(), tabulate<cl_uint>(items, localId)));
    }
}

TEST(Basic, FmaxAtEveryWidth) {
    constexpr size_t items = 1001;
    for (const size_t width : {1, 2, 3, 4, 8, 16}) {
        const Kernel kernel = device().kernel(
            R"(
            kernel void larger(global const T* a, global const T* b, global T* out) {
                size_t i = get_global_id(0);
            #if WIDTH == 3
                vstore3(fmax(vload3(i, a), vload3(i, b)), i, out);
            #else
                out[i] = fmax(a[i], b[i]);
            #endif
            })",
            fmt::format("-D WIDTH={} -D T=float{}", width, width == 1 || width == 3 ? "" : std::to_string(width)));
        auto a = rng().values(items * width, -1e9F, 1e9F);
        auto b = rng().values(items * width, -1e9F, 1e9F);
        a[5] = b[17] = NAN;
        const auto out = device().buffer<float>(a.size());
        kernel.run({.global = {items}}, device().buffer(a), device().buffer(b), out);
        EXPECT_TRUE(same(out.read(), tabulate<float>(a.size(), [&](size_t i) { return std::fmax(a[i], b[i]); })))
            << "width " << width;
    }
}

TEST(Basic, ByteImageThroughASampler) {
    REQUIRE("__opencl_c_images");
    constexpr size_t width = 123;
    constexpr size_t height = 77;
    const auto pixels = rng().values<cl_uchar>(width * height);
    const Memory image = device().image2D({CL_R, CL_UNSIGNED_INT8}, width, height, pixels.data(), CL_MEM_READ_ONLY);
    const auto out = device().buffer<cl_uchar>(pixels.size());
    const Kernel kernel = device().kernel(R"(
        kernel void copy(read_only image2d_t image, sampler_t sampler, global uchar* out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            out[at.y * get_image_width(image) + at.x] = read_imageui(image, sampler, at).x;
        })");
    kernel.run({.global = {width, height}}, image, device().sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST),
               out);
    EXPECT_TRUE(same(out.read(), pixels));
}

} // namespace
} // namespace conformance
