// Rewrites of one work-item's code. CTest runs these with WEFT_TUNING=always too.

#include "harness/test.hpp"

#include <fmt/format.h>

namespace conformance {
namespace {

TEST(Transformations, LongDivisionsOfEverySize) {
    constexpr size_t items = 64 * 66;
    // Each run of 64 has one size, so some tiles are wholly within a double's precision, some just past it.
    const auto sized = [](size_t i) { return rng().bits() >> (i / 64 > 63 ? rng().between(0, 63) : i / 64); };
    const auto dividends = tabulate<cl_ulong>(items, sized);
    const auto divisors = tabulate<cl_ulong>(items, [&](size_t i) {
        const cl_ulong nearly = (dividends[i] / rng().between<cl_ulong>(1, 9)) + rng().between<cl_ulong>(0, 1);
        return std::max<cl_ulong>(1, i % 2 == 0 ? nearly : sized(i) >> rng().between(0, 40));
    });
    const auto out = device().buffer<cl_ulong>(4 * items);
    device()
        .kernel(R"(kernel void test(global ulong4* out, global const ulong* a, global const ulong* b) {
            size_t i = get_global_id(0);
            out[i] = (ulong4)(a[i] / b[i], a[i] % b[i], (long)a[i] / (long)b[i], (long)a[i] % (long)b[i]);
        })")
        .run({.global = {items}}, out, device().buffer(dividends), device().buffer(divisors));
    EXPECT_TRUE(same(out.read(), tabulate<cl_ulong>(4 * items, [&](size_t at) {
                         const cl_ulong a = dividends[at / 4];
                         const cl_ulong b = divisors[at / 4];
                         const auto [quotient, rest] = std::div(static_cast<cl_long>(a), static_cast<cl_long>(b));
                         return std::array<cl_ulong, 4>{a / b, a % b, static_cast<cl_ulong>(quotient),
                                                        static_cast<cl_ulong>(rest)}[at % 4];
                     })));
}

TEST(Transformations, CopiesOfAStructArgumentAreIndependent) {
    constexpr size_t items = 100;
    const Kernel kernel = device().kernel(R"(
        typedef struct { int part[8]; } Parts;
        int total(Parts p, int count) { int sum = 0; for (int i = 0; i < count; ++i) sum += p.part[i]; return sum; }
        int spoilt(Parts p, int i) { p.part[i & 7] = 1000; return total(p, 8); }
        kernel void test(global int* out, Parts p, int count) {
            int i = get_global_id(0);
            out[i] = spoilt(p, i) * 3 + total(p, count) + p.part[i % 7];
        })");
    const auto out = device().buffer<int>(items);
    for (const int count : {3, 3, 8}) {
        const auto parts = rng().values<int>(8, 0, 99);
        cl_int8 argument{};
        std::ranges::copy(parts, argument.s);
        kernel.run({.global = {items}}, out, argument, count);
        const auto total = [&](int length) { return std::reduce(parts.begin(), parts.begin() + length); };
        EXPECT_TRUE(same(out.read(), tabulate<int>(items, [&](size_t i) {
                             return ((total(8) - parts[i % 8] + 1000) * 3) + total(count) + parts[i % 7];
                         })));
    }
}

TEST(Transformations, ShortBranchesThatStore) {
    constexpr size_t items = 333;
    const auto in = rng().values<int>(items, 0, 99);
    const auto out = device().buffer<int>(2 * items, -1);
    device()
        .kernel(R"(kernel void test(global int* out, global const int* in) {
            int i = get_global_id(0), v = in[i];
            if (v < 20) out[2 * i] = v * 3; else if (v < 50) out[2 * i] = v ^ 9; else out[2 * i] = v - 7;
            if (v & 1) out[2 * i + 1] = v + 1; else if (v & 2) out[2 * i + 1] = v >> 1;
        })")
        .run({.global = {items}}, out, device().buffer(in));
    EXPECT_TRUE(same(out.read(), tabulate<int>(2 * items, [&](size_t at) {
                         const int v = in[at / 2];
                         if (at % 2 == 0)
                             return v < 20 ? v * 3 : v < 50 ? v ^ 9 : v - 7;
                         return v % 2 == 1 ? v + 1 : v % 4 == 2 ? v >> 1 : -1;
                     })));
}

template <typename T>
void checkNeighbouringVectors(const char* type, size_t components) {
    constexpr size_t items = 203;
    constexpr int entries = 50;
    const auto table = rng().values<T>((entries + 3) * components, 0, 40);
    const auto places = rng().values<int>(items, 0, entries);
    const auto out = device().buffer<T>(3 * items * components);
    device()
        .kernel(fmt::format(R"(kernel void test(global {0}* out, global const {0}* table, global const int* places) {{
                int i = get_global_id(0), at = places[i];
                {0} a = table[at], b = table[at + 1], c = table[at + 2];
                out[3 * i + 1] = a + c; out[3 * i] = b; out[3 * i + 2] = a + b;
            }})",
                            fmt::format("{}{}", type, components)))
        .run({.global = {items}}, out, device().buffer(table), device().buffer(places));
    EXPECT_TRUE(
        same(out.read(),
             tabulate<T>(3 * items * components,
                         [&](size_t at) {
                             const auto entry = [&](size_t step) {
                                 return table[((places[at / components / 3] + step) * components) + (at % components)];
                             };
                             const size_t field = at / components % 3;
                             return field == 0 ? entry(1) : entry(0) + entry(3 - field);
                         })))
        << type << components;
}

TEST(Transformations, NeighbouringVectorsAtAnyIndex) {
    for (const size_t components : {2, 4}) {
        checkNeighbouringVectors<cl_uchar>("uchar", components);
        checkNeighbouringVectors<cl_short>("short", components);
        checkNeighbouringVectors<float>("float", components);
    }
}

TEST(Transformations, IndicesThatAreOverwrittenOnceRead) {
    constexpr size_t items = 512;
    const auto table = rng().values<int>(256);
    const auto places = rng().values<cl_uchar>(items);
    const auto out = device().buffer<int>(items);
    device()
        .kernel(R"(kernel void test(global int* out, global const int* table, global uchar* places) {
            uchar at = places[get_global_id(0)];
            places[get_global_id(0)] = 0;
            out[get_global_id(0)] = table[at];
        })")
        .run({.global = {items}}, out, device().buffer(table), device().buffer(places));
    EXPECT_TRUE(same(out.read(), tabulate<int>(items, [&](size_t i) { return table[places[i]]; })));
}

TEST(Transformations, ArithmeticSpeltOutForEachComponent) {
    constexpr size_t items = 72;
    constexpr size_t rounds = 300;
    const auto in = rng().values<cl_uint>(4 * items * rounds);
    for (int sample = 0; sample < 6; ++sample) {
        // Mostly each sum reads its own component, and now and then another's, or is put together differently.
        std::array<size_t, 8> reads{};
        std::array<bool, 8> subtracts{};
        std::string body;
        for (size_t sum = 0; sum < 8; ++sum) {
            reads.at(sum) = sample > 1 && rng().chance(0.2) ? rng().between<size_t>(0, 3) : sum % 4;
            subtracts.at(sum) = sample > 3 && rng().chance(0.2);
            body += fmt::format("s[{0}] = s[{0}] * 3 {1} v.s{2} * (k + {3});", sum, subtracts.at(sum) ? '-' : '+',
                                reads.at(sum), sum / 4);
        }
        const auto out = device().buffer<cl_uint>(8 * items);
        device()
            .kernel(fmt::format(R"(kernel void test(global uint* out, global const uint4* in, int rounds) {{
                    uint s[8] = {{0, 1, 2, 3, 4, 5, 6, 7}}, i = get_global_id(0);
                    for (int k = 0; k < rounds; ++k) {{ uint4 v = in[k * get_global_size(0) + i]; {} }}
                    for (int sum = 0; sum < 8; ++sum) out[8 * i + sum] = s[sum];
                }})",
                                body))
            .run({.global = {items}}, out, device().buffer(in), int{rounds});
        EXPECT_TRUE(
            same(out.read(), tabulate<cl_uint>(8 * items,
                                               [&](size_t at) {
                                                   auto sum = static_cast<cl_uint>(at % 8);
                                                   for (cl_uint k = 0; k < rounds; ++k) {
                                                       const cl_uint term =
                                                           in[(4 * ((k * items) + (at / 8))) + reads.at(at % 8)] *
                                                           (k + (at % 8 / 4));
                                                       sum = subtracts.at(at % 8) ? (sum * 3) - term : (sum * 3) + term;
                                                   }
                                                   return sum;
                                               })))
            << body;
    }
}

TEST(Transformations, AVolatileVariableKeepsItsRoundingUnderRelaxedMath) {
    constexpr size_t items = 64;
    const auto in = rng().values<float>(items, 1, 1000);
    const auto out = device().buffer<float>(items);
    device()
        .kernel(R"(kernel void test(global float* out, global const float* in) {
            volatile float lifted = in[get_global_id(0)] + 0x1p23f;
            out[get_global_id(0)] = lifted - 0x1p23f;
        })",
                "-cl-fast-relaxed-math")
        .run({.global = {items}}, out, device().buffer(in));
    EXPECT_TRUE(same(out.read(), tabulate<float>(items, [&](size_t i) { return std::nearbyint(in[i]); })));
}

// Programs in wide use do this, and get away with it on a stack.
TEST(PrivateArrays, ASlightOverrunHarmsNoOtherWorkItem) {
    REQUIRE_WEFT();
    SKIP_UNLESS(device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU, "a GPU may fault");
    constexpr size_t items = 1024;
    const auto out = device().buffer<int>(items);
    device()
        .kernel(R"(kernel void test(global int* out, int written) {
            int i = get_global_id(0), values[12];
            for (int k = 0; k < written + i % 2; ++k) values[k] = i + k;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = values[i % 12];
        })")
        .run({.global = {items}, .local = {256}}, out, 40);
    EXPECT_TRUE(same(out.read(), tabulate<int>(items, [](size_t i) { return i + (i % 12); })));
}

} // namespace
} // namespace conformance
