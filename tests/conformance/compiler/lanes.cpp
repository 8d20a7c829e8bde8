// Work-items that share a vector register or a stack must not disturb each other, nor memory that they skip.

#include "harness/test.hpp"
#include "host/guarded_pages.hpp"

namespace conformance {
namespace {

constexpr size_t guardedBytes = 64 << 10;
constexpr int guardedInts = guardedBytes / sizeof(int);

/// The ints 0, 1, 2 and so on, with unmapped memory on both sides.
struct GuardedInts {
    GuardedPages pages{guardedBytes};
    Buffer<int> buffer{device().queue(), pages.buffer(device().context()), guardedInts};

    GuardedInts() { buffer.write(tabulate<int>(guardedInts, std::identity())); }
};

TEST(InactiveLanes, DoNotLoadPastEitherEnd) {
    const GuardedInts in;
    const Kernel kernel = device().kernel(R"(
        kernel void test(global int* out, global const int* in, int start, int size) {
            int i = start + (int)get_global_id(0), sum = 0;
            if (i >= 0 && i < size) sum = in[i];
            if (i >= 0 && 2 * i - size + 1 >= 0 && 2 * i - size + 1 < size) sum += in[2 * i - size + 1];
            if (i < -1000) sum += in[size + 100];
            out[get_global_id(0)] = sum;
        })");
    const auto out = device().buffer<int>(64);
    for (const int start : {-13, guardedInts - 13, guardedInts - 1, guardedInts + 5}) {
        kernel.run({.global = {64}}, out, in.buffer, start, guardedInts);
        const auto expected = [&](size_t id) {
            const int i = start + static_cast<int>(id);
            return i < 0 || i >= guardedInts ? 0 : i + std::max((2 * i) - guardedInts + 1, 0);
        };
        EXPECT_TRUE(same(out.read(), tabulate<int>(64, expected))) << "from " << start;
    }
}

TEST(InactiveLanes, AMaskedLoadStaysBeforeTheStoreThatFollowsIt) {
    constexpr size_t items = 1003;
    const auto before = rng().values<int>(items);
    const auto taken = rng().values<int>(items, 0, 1);
    for (const char* between : {"", "barrier(CLK_GLOBAL_MEM_FENCE);"}) {
        const auto out = device().buffer<int>(items);
        device()
            .kernel(fmt::format(R"(
            kernel void test(global int* out, global int* values, global const int* taken) {{
                int i = get_global_id(0), old = -i;
                if (taken[i]) {{
                    old = values[i];
                    values[i] = 1;
                }}
                {}
                out[i] = old;
            }})",
                                between))
            .run({.global = {items}, .local = {59}}, out, device().buffer(before), device().buffer(taken));
        const auto expected = [&](size_t i) { return taken[i] != 0 ? before[i] : -static_cast<int>(i); };
        EXPECT_TRUE(same(out.read(), tabulate<int>(items, expected))) << between;
    }
}

TEST(InactiveLanes, AStridedLoadStopsAtTheLastElement) {
    const GuardedInts in;
    constexpr int items = 64;
    for (const int stride : {1, 2, 3, 4, 7, -1, -2}) {
        const int first = stride > 0 ? guardedInts - 1 - ((items - 1) * stride) : (1 - items) * stride;
        const auto out = device().buffer<int>(items);
        device()
            .kernel(R"(
            kernel void test(global int* out, global const int* in, int first) {
                out[get_global_id(0)] = in[first + (int)get_global_id(0) * STRIDE];
            })",
                    fmt::format("-D STRIDE={}", stride))
            .run({.global = {items}}, out, in.buffer, first);
        EXPECT_TRUE(
            same(out.read(), tabulate<int>(items, [&](size_t i) { return first + (static_cast<int>(i) * stride); })))
            << "stride " << stride;
    }
}

TEST(InactiveLanes, TriplesAtEitherEndAreReadWithoutOverreach) {
    const GuardedInts in;
    const auto words = in.buffer.read();
    const auto* bytes = reinterpret_cast<const cl_uchar*>(words.data());
    constexpr size_t items = 256;
    for (const int length : {3, 6}) {
        const auto places = tabulate<int>(items, [&](size_t i) {
            const int margin = rng().between(0, 9);
            return i % 7 == 0 ? -1000 : i % 2 == 0 ? margin : static_cast<int>(guardedBytes) - length - margin;
        });
        const auto out = device().buffer<int>(items, 0);
        device()
            .kernel(R"(kernel void test(global int* out, global const uchar* in, global const int* places) {
                int at = places[get_global_id(0)], sum = 0;
                if (at < 0) return;
                for (int k = 0; k < LENGTH; ++k) sum = sum * 5 + in[at + k];
                out[get_global_id(0)] = sum;
            })",
                    fmt::format("-D LENGTH={}", length))
            .run({.global = {items}}, out, in.buffer, device().buffer(places));
        EXPECT_TRUE(same(out.read(), tabulate<int>(items, [&](size_t i) {
                             int sum = 0;
                             for (int k = 0; k < length && places[i] >= 0; ++k)
                                 sum = (sum * 5) + bytes[places[i] + k];
                             return sum;
                         })));
    }
}

TEST(InactiveLanes, DoNotStore) {
    const GuardedInts out;
    device()
        .kernel(R"(
        kernel void test(global int* out, global int* absent, int size) {
            int i = size - 37 + (int)get_global_id(0);
            if (i < size && i % 3 == 0) out[i] = -1;
            if (i < 0) { out[0] = -2; *absent = 1; atomic_inc(absent); }
        })")
        .run({.global = {96}, .local = {32}}, out.buffer, Memory(), guardedInts);
    const auto expected = [](size_t i) { return i >= guardedInts - 37 && i % 3 == 0 ? -1 : static_cast<int>(i); };
    EXPECT_TRUE(same(out.buffer.read(), tabulate<int>(guardedInts, expected)));
}

TEST(InactiveLanes, DoNotDivide) {
    const auto divisors = tabulate<int>(100, [](size_t i) { return static_cast<int>(i % 5) - 1; });
    const auto out = device().buffer<cl_long>(divisors.size());
    device()
        .kernel(R"(
        kernel void test(global long* out, global const int* divisors, int zero) {
            int d = divisors[get_global_id(0)];
            long result = 1;
            if (d > 0) result = INT_MIN / d + LONG_MIN % d;
            if (d > 100) result = 100 / zero;
            out[get_global_id(0)] = result;
        })")
        .run({.global = {divisors.size()}}, out, device().buffer(divisors), 0);
    const auto expected = [&](size_t i) {
        return divisors[i] > 0 ? (INT32_MIN / divisors[i]) + (INT64_MIN % divisors[i]) : 1;
    };
    EXPECT_TRUE(same(out.read(), tabulate<cl_long>(divisors.size(), expected)));
}

TEST(WrappingIndices, TheFirstLaneMayBeWild) {
    const GuardedInts in;
    for (const std::string type : {"uchar", "ushort", "uint", "ulong"}) {
        const auto out = device().buffer<int>(200, -1);
        device()
            .kernel(R"(
            kernel void test(global int* out, global const int* in) {
                T i = get_global_id(0);
                if (i > 0) out[i] = in[(T)(i - 1)];
            })",
                    "-D T=" + type)
            .run({.global = {200}}, out, in.buffer);
        EXPECT_TRUE(same(out.read(), tabulate<int>(200, [](size_t i) { return i - 1; }))) << type;
    }
}

template <typename Index>
void checkWrapping(const std::string& type) {
    const auto in = device().buffer(tabulate<int>(1 << 17, std::identity()));
    constexpr cl_uint start = std::numeric_limits<Index>::max() - 4;
    constexpr int middle = 1 << 15;
    const auto out = device().buffer<int>(64);
    device()
        .kernel(R"(
        kernel void test(global int* out, global const int* in, uint start, int middle) {
            out[get_global_id(0)] = (in + middle)[(T)(start + (uint)get_global_id(0))];
        })",
                "-D T=" + type)
        .run({.global = {64}}, out, in, start, middle);
    EXPECT_TRUE(same(out.read(), tabulate<int>(64, [](size_t i) { return middle + static_cast<Index>(start + i); })))
        << type;
}

TEST(WrappingIndices, WrapInTheMiddleOfAVector) {
    checkWrapping<cl_char>("char");
    checkWrapping<cl_uchar>("uchar");
    checkWrapping<cl_short>("short");
    checkWrapping<cl_ushort>("ushort");
}

TEST(WrappingIndices, ASignedValueThatComesRoundOnceInATile) {
    constexpr size_t items = 256;
    const auto out = device().buffer<int>(items);
    for (const size_t step : {4, 8, 16, 32, 64}) {
        device()
            .kernel("kernel void test(global int* out) { out[get_global_id(0)] = (char)(get_global_id(0) * STEP); }",
                    fmt::format("-D STEP={}", step))
            .run({.global = {items}}, out);
        EXPECT_TRUE(
            same(out.read(),
                 tabulate<int>(items, [&](size_t i) { return static_cast<int>(((i * step) + 128) % 256) - 128; })))
            << step;
    }
}

TEST(WrappingIndices, OneThatWrapsBesideOneThatDoesNot) {
    const std::vector<cl_short> places = {0, 18, 19, 32767, -32768, -1};
    const auto out = device().buffer<int>(places.size());
    device()
        .kernel(R"(
        kernel void test(global int* out, global const int* in, global const short* places) {
            const short place = places[get_global_id(0)];
            global const int* middle = in + 32768;
            out[get_global_id(0)] = middle[(short)(place + 32749)] - middle[place];
        })")
        .run({.global = {places.size()}}, out, device().buffer(tabulate<int>(1 << 16, std::identity())),
             device().buffer(places));
    EXPECT_TRUE(same(out.read(), std::vector<int>{32749, 32749, -32787, -32787, 32749, 32749}));
}

TEST(WrappingIndices, TheLeastShortIsItsOwnNegation) {
    const auto out = device().buffer<int>(2);
    device()
        .kernel(R"(
        kernel void test(global int* out, global const short* in) {
            out[0] = (short)-in[0];
            out[1] = (short)abs(in[1]);
        })")
        .run({.global = {1}}, out, device().buffer<cl_short>(2, -32768));
    EXPECT_TRUE(same(out.read(), std::vector<int>(2, -32768)));
}

TEST(WrappingIndices, AClampedCharIsComparedWithItsLimits) {
    const auto out = device().buffer<int>(64);
    device()
        .kernel(R"(
        kernel void test(global int* out) {
            const int id = get_global_id(0);
            char table[8];
            for (int i = 0; i < 8; ++i)
                table[i] = i;
            out[id] = table[clamp((int)(char)(id * 8), 0, 7)];
        })")
        .run({.global = {64}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<int>(64, [](size_t i) { return i % 32 > 0 && i % 32 < 16 ? 7 : 0; })));
}

TEST(DivisionByZero, NeitherTrapsNorProvesTheDivisorNonZero) {
    const auto divisors = tabulate<int>(96, [](size_t i) { return static_cast<int>(i % 3) - 1; });
    for (const std::string type : {"char", "int", "uint", "long"}) {
        const auto sawZero = device().buffer<int>(divisors.size());
        device()
            .kernel(R"(
            kernel void test(global T* quotients, global int* saw_zero, global const int* divisors, int zero) {
                size_t i = get_global_id(0);
                T d = divisors[i], lowest = (T)1 << (8 * sizeof(T) - 1);
                quotients[i] = lowest / d + (T)i % d + 7 / zero;
                saw_zero[i] = (d == 0) + 2 * (zero == 0);
            })",
                    "-D T=" + type)
            .run({.global = {divisors.size()}}, device().buffer<cl_long>(divisors.size()), sawZero,
                 device().buffer(divisors), 0);
        EXPECT_TRUE(
            same(sawZero.read(), tabulate<int>(divisors.size(), [&](size_t i) { return divisors[i] == 0 ? 3 : 2; })))
            << type;
    }
}

TEST(PrivateArrays, OfOddSizesLeaveTheirNeighboursAligned) {
    const auto out = device().buffer<int>(90);
    device()
        .kernel(R"(
        kernel void test(global int* out, int one) {
            int i = get_global_id(0);
            char bytes[3];
            float8 wide[3];
            short shorts[7];
            for (int k = 0; k < 3 * one; ++k) { bytes[k] = i + k; wide[k] = i * k; }
            for (int k = 0; k < 7 * one; ++k) shorts[k] = k - i;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = bytes[i % 3] + (int)wide[i % 3].s7 + shorts[i % 7] + 1000 * ((size_t)&wide[i % 3] % sizeof(float8));
        })")
        .run({.global = {90}, .local = {45}}, out, 1);
    EXPECT_TRUE(same(out.read(), tabulate<int>(90, [](size_t i) { return (i % 3) + (i * (i % 3)) + (i % 7); })));
}

TEST(PrivateArrays, LargeOnesInLargeGroups) {
    REQUIRE_WEFT();
    constexpr size_t length = 16001;
    for (const std::string between : {"", "barrier(CLK_LOCAL_MEM_FENCE)"}) {
        const Kernel kernel = device().kernel(fmt::format(R"(
            kernel void test(global int* out, int length) {{
                int array[{}], i = get_global_id(0);
                for (int k = 0; k < length; ++k) array[k] = i + k;
                {};
                out[i] = array[i * 977 % length];
            }})",
                                                          length, between));
        const size_t size = std::min<size_t>(kernel.maxGroupSize(), 512);
        const auto out = device().buffer<int>(2 * size);
        kernel.run({.global = {2 * size}, .local = {size}}, out, static_cast<int>(length));
        EXPECT_TRUE(same(out.read(), tabulate<int>(2 * size, [](size_t i) { return i + (i * 977 % length); })))
            << between;
    }
}

} // namespace
} // namespace conformance
