// What a GPU driver does behind the program's back: trying variants, and keeping copies of images and shared memory.
#include "runtime/helpers.hpp"

namespace conformance {
namespace {

class GpuVariants : public testing::Test {
protected:
    void SetUp() override {
        SKIP_UNLESS(device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU, "this is for a GPU");
    }

    /// Launches often enough for rivals to be built and tried, and checks every result.
    template <typename T, typename... Arguments>
    static void expectAlways(const std::vector<T>& expected, std::string_view source, const Range& range,
                             const Arguments&... arguments) {
        const Kernel kernel = device().kernel(source);
        const auto out = device().buffer<T>(expected.size());
        const T zero{};
        for (int round = 0; round < 400; ++round) {
            check(clEnqueueFillBuffer(device().queue(), out, &zero, sizeof zero, 0, out.bytes(), 0, nullptr, nullptr));
            kernel.run(range, out, arguments...);
            ASSERT_TRUE(out.read() == expected) << "in round " << round;
        }
    }
};

TEST_F(GpuVariants, SumsWithinAndBeyondWhatABlockGathers) {
    const auto keys = rng().values<cl_uint>(8'000'003, 0, 19'999);
    std::vector<int> bins(20'000);
    for (const cl_uint key : keys) {
        bins[key] += 3;
        --bins[key % 7];
    }
    expectAlways(bins, R"(
        kernel void k(global int* bins, global const uint* keys) {
            atomic_add(&bins[keys[get_global_id(0)]], 3);
            atomic_dec(&bins[keys[get_global_id(0)] % 7]);
        })",
                 {.global = {keys.size()}}, device().buffer(keys));
}

TEST_F(GpuVariants, BytesAtEdgesAndOddAddresses) {
    constexpr int side = 3001;
    const auto in = rng().values<cl_uchar>(side * side);
    const auto expected = tabulate<cl_uchar>(in.size(), [&](size_t i) {
        const auto at = [&](int dx) { return in[i - i % side + std::clamp<int>(i % side + dx, 0, side - 1)]; };
        return at(-2) + 3 * at(-1) + 5 * at(1);
    });
    expectAlways(expected, R"(
        #define AT(dx) in[y * side + clamp(x + dx, 0, side - 1)]
        kernel void k(global uchar* out, global const uchar* in, int side) {
            int x = get_global_id(0), y = get_global_id(1);
            out[y * side + x] = AT(-2) + 3 * AT(-1) + 5 * AT(1);
        })",
                 {.global = {side, side}}, device().buffer(in), side);
}

TEST_F(GpuVariants, GroupsThatShareABlockPassDifferentBarriers) {
    constexpr size_t groups = 100'003;
    for (const size_t size : {16, 48, 64}) {
        const auto expected =
            tabulate<int>(groups * size, [&](size_t i) { return i / size + (i + i / size % 4) % size; });
        expectAlways(expected, R"(
            kernel void k(global int* out, local int* ring) {
                int lid = get_local_id(0), value = get_group_id(0) + lid;
                for (int turn = 0; turn < get_group_id(0) % 4; ++turn) {
                    ring[lid] = value;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    value = ring[(lid + 1) % get_local_size(0)];
                    barrier(CLK_LOCAL_MEM_FENCE);
                }
                out[get_global_id(0)] = value;
            })",
                     {.global = {groups * size}, .local = {size}}, Local{size * sizeof(int)});
    }
}

TEST_F(GpuVariants, RowsOfEveryLengthAndAlignment) {
    constexpr size_t items = 100'003;
    for (const auto& [words, shift] : {std::pair{3, 0}, {5, 1}, {8, 0}, {18, 0}, {44, 3}, {72, 0}}) {
        const auto in = rng().values<cl_uint>(items * words + shift);
        const auto expected = tabulate<cl_uint>(in.size() - shift, [&](size_t i) {
            return i / words % 1000 == 999 ? 0 : in[shift + i - i % words + (i + 1) % words] + i % words;
        });
        // Some warps lack a thread, and the last lacks many.
        constexpr std::string_view source = R"(
            kernel void k(global uint* out, global const uint* in) {
                const size_t item = get_global_id(0);
                if (item % 1000 == 999)
                    return;
                for (int i = 0; i < WORDS; ++i)
                    out[item * WORDS + i] = in[SHIFT + item * WORDS + (i + 1) % WORDS] + i;
            })";
        expectAlways(expected, fmt::format("#define WORDS {}\n#define SHIFT {}\n{}", words, shift, source),
                     {.global = {items}}, device().buffer(in));
    }
}

TEST_F(GpuVariants, ARowSeesWhatItsOwnerStored) {
    constexpr size_t items = 1 << 18;
    const auto places = rng().values<cl_uint>(items, 0, 7);
    const auto expected = tabulate<cl_uint>(8 * items, [&](size_t i) {
        const size_t mirrored = 7 - i % 8;
        return mirrored + (mirrored == places[i / 8] ? 100 : 0);
    });
    expectAlways(expected, R"(
        kernel void k(global uint* out, global const uint* places) {
            global uint* row = out + 8 * get_global_id(0);
            for (int i = 0; i < 8; ++i)
                row[i] = i;
            row[places[get_global_id(0)]] += 100;
            const uint8 before = vload8(0, row);
            vstore8(before.s76543210, 0, row);
        })",
                 {.global = {items}}, device().buffer(places));
}

TEST_F(GpuVariants, SmallWindowsThatShrinkAtTheEdges) {
    constexpr int side = 1001;
    const auto in = rng().values<cl_uint>(side * side);
    const auto expected = tabulate<cl_uint>(in.size(), [&](int i) {
        cl_uint hash = 0;
        for (int v = std::max(i / side - 1, 0); v < std::min(i / side + 2, side); ++v)
            for (int u = std::max(i % side - 3, 0); u <= std::min(i % side + 2, side - 1); ++u)
                hash = hash * 31 + in[v * side + u] + u;
        return hash;
    });
    expectAlways(expected, R"(
        kernel void k(global uint* out, global const uint* in, int side) {
            const int x = get_global_id(0), y = get_global_id(1);
            uint hash = 0;
            for (int v = max(y - 1, 0); v < min(y + 2, side); ++v)
                for (int u = max(x - 3, 0); u <= min(x + 2, side - 1); ++u)
                    hash = hash * 31 + in[v * side + u] + u;
            out[y * side + x] = hash;
        })",
                 {.global = {side, side}}, device().buffer(in), side);
}

TEST_F(GpuVariants, SmallPrivateArraysAtAnyIndex) {
    const auto keys = rng().values<cl_uint>(1 << 19);
    const auto expected = tabulate<cl_uint>(keys.size(), [&](size_t i) {
        std::array<cl_uint, 6> totals{};
        std::array<cl_uchar, 6> visits{};
        for (cl_uint rest = keys[i]; rest != 0; rest /= 6)
            totals[rest % 6] += rest * ++visits[(rest + 1) % 6];
        return totals[keys[i] % 5] + visits[3];
    });
    expectAlways(expected, R"(
        kernel void k(global uint* out, global const uint* keys) {
            struct { uint total; uchar visits; } bins[6] = {0};
            const uint key = keys[get_global_id(0)];
            for (uint rest = key; rest != 0; rest /= 6)
                bins[rest % 6].total += rest * ++bins[(rest + 1) % 6].visits;
            out[get_global_id(0)] = bins[key % 5].total + bins[3].visits;
        })",
                 {.global = {keys.size()}}, device().buffer(keys));
}

TEST_F(GpuVariants, FilteringSeesEachChangeToAnImage) {
    const Kernel fill = device().kernel(R"(
        kernel void k(write_only image3d_t image, float value) {
            write_imagef(image, (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0), value);
        })",
                                        "-cl-std=CL3.0");
    const Kernel sample = device().kernel(R"(
        constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void k(global float* out, read_only image3d_t image) { *out = read_imagef(image, smooth, (float4)2).x; })");
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE3D;
    shape.image_width = shape.image_height = shape.image_depth = 3;
    const auto out = device().buffer<float>(1);
    // Each image is likely to get the memory of the one before.
    for (const float first : {1.0F, 2.0F, 3.0F}) {
        const Memory image = device().image({CL_R, CL_FLOAT}, shape, std::vector(27, first).data());
        for (const float value : {first, 8.0F}) {
            if (value != first)
                fill.run({.global = {3, 3, 3}}, image, value);
            sample.run({.global = {1}}, out, image);
            EXPECT_EQ(out.read()[0], value);
        }
    }
}

TEST_F(GpuVariants, SharedMemoryKeepsAMappedPartWhileAKernelWritesAnother) {
    SKIP_UNLESS(device().info<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) != 0, "the device has no shared memory");
    constexpr size_t half = 100'001;
    const Queue& queue = device().queue();
    auto* shared = static_cast<int*>(clSVMAlloc(device().context(), 0, 2 * half * sizeof(int), 0));
    const int one = 1;
    check(clEnqueueSVMMemFill(queue, shared, &one, sizeof one, 2 * half * sizeof(int), 0, nullptr, nullptr));
    check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, half * sizeof(int), 0, nullptr, nullptr));
    shared[5] = 7;
    const Kernel kernel = device().kernel(incrementSource);
    check(clSetKernelArgSVMPointer(kernel, 0, shared + half));
    kernel.run({.global = {half}});
    check(clEnqueueSVMUnmap(queue, shared, 0, nullptr, nullptr));

    std::vector<int> all(2 * half);
    check(clEnqueueSVMMemcpy(queue, CL_TRUE, all.data(), shared, all.size() * sizeof(int), 0, nullptr, nullptr));
    EXPECT_TRUE(same(all, tabulate<int>(all.size(), [](size_t i) { return i == 5 ? 7 : 1 + i / half; })));
    clSVMFree(device().context(), shared);
}

} // namespace
} // namespace conformance
