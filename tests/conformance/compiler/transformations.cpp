// Seeded families of kernels for the rewrites that only tuned code gets. CTest runs them with WEFT_TUNING=always too.

#include "harness/test.hpp"

#include <fmt/format.h>

namespace conformance {
namespace {

constexpr int rounds = 5;

void forEachSize(auto check) {
    for (int round = 0; round < rounds; ++round) {
        check(cl_uchar{}, "uchar");
        check(cl_ushort{}, "ushort");
        check(cl_uint{}, "uint");
        check(cl_ulong{}, "ulong");
    }
}

/// Each work-item updates a random choice of the fields of its own record, in random order, some under a condition.
template <typename T>
void checkRecords(const char* type) {
    constexpr size_t items = 203;
    const auto fields = rng().between<size_t>(2, 12);
    auto expected = rng().values<T>(items * fields, 0, 100);
    const auto in = rng().values<T>(items * fields, 0, 100);
    const auto out = device().buffer(expected);
    const bool guarded = rng().between(0, 1) == 1;
    std::string body = guarded ? "if (in[i] & 1) return;" : "";
    for (size_t step = 0; step < 2 * fields; ++step) {
        const size_t to = step < fields ? step : rng().between<size_t>(0, fields - 1);
        const auto from = rng().between<size_t>(0, fields - 1);
        const bool inPlace = rng().between(0, 4) == 0;
        body += fmt::format("out[i + {}] = {}[i + {}] + {};\n", to, inPlace ? "out" : "in", from, step);
        for (size_t i = 0; i < in.size(); i += fields)
            if (!guarded || in[i] % 2 == 0)
                expected[i + to] = static_cast<T>((inPlace ? expected : in)[i + from] + step);
    }
    const std::string source = fmt::format(
        "kernel void test(global {0}* out, global const {0}* in) {{ uint i = get_global_id(0) * {1}; {2} }}", type,
        fields, body);
    device().kernel(source).run({.global = {items}}, out, device().buffer(in));
    EXPECT_TRUE(same(out.read(), expected)) << source;
}

TEST(Transformations, FieldsOfRecords) {
    forEachSize([](auto zero, const char* type) { checkRecords<decltype(zero)>(type); });
}

template <typename T>
void checkRowWalk(const char* type) {
    const auto rows = rng().between<size_t>(30, 90);
    const auto length = rng().between<size_t>(60, 99);
    const bool backwards = rng().between(0, 1) == 1;
    const auto in = rng().values<T>(rows * length, 0, 100);
    std::vector<T> expected(in.size());
    for (size_t row = 0; row < rows; ++row) {
        T sum = 0;
        for (size_t step = 0; step < length; ++step) {
            const size_t at = row * length + (backwards ? length - 1 - step : step);
            expected[at] = sum = static_cast<T>(sum * 3U + in[at]);
        }
    }
    const std::string source = fmt::format(R"(
        kernel void test(global {0}* out, global const {0}* in, int n) {{
            {0} sum = 0;
            int start = get_global_id(0) * n;
            for ({1})
                out[start + k] = sum = sum * 3u + in[start + k];
        }})",
                                           type, backwards ? "int k = n - 1; k >= 0; --k" : "int k = 0; k < n; ++k");
    const auto out = device().buffer<T>(in.size());
    device().kernel(source).run({.global = {rows}}, out, device().buffer(in), static_cast<int>(length));
    EXPECT_TRUE(same(out.read(), expected)) << source;
}

TEST(Transformations, WalksAlongRows) {
    forEachSize([](auto zero, const char* type) { checkRowWalk<decltype(zero)>(type); });
}

template <typename T>
void checkTransposition(const char* type) {
    const auto width = rng().between<size_t>(30, 300);
    const auto height = rng().between<size_t>(30, 300);
    const auto in = rng().values<T>(width * height, 0, 250);
    const auto out = device().buffer<T>(in.size());
    device()
        .kernel(R"(kernel void test(global T* out, global const T* in) {
            int x = get_global_id(0), y = get_global_id(1);
            out[x * get_global_size(1) + y] = in[y * get_global_size(0) + x];
        })",
                fmt::format("-D T={}", type))
        .run({.global = {width, height}}, out, device().buffer(in));
    EXPECT_TRUE(same(out.read(), tabulate<T>(in.size(), [&](size_t i) { return in[i % height * width + i / height]; })))
        << type << ' ' << width << ' ' << height;
}

TEST(Transformations, Transpositions) {
    forEachSize([](auto zero, const char* type) { checkTransposition<decltype(zero)>(type); });
}

TEST(Transformations, LanesInFixedPatterns) {
    constexpr int items = 1024;
    const auto in = rng().values<int>(4 * items, -99, 99);
    for (int round = 0; round < 4 * rounds; ++round) {
        const int bit = 1 << rng().between(0, 5);
        const int mix = rng().between(1, 40);
        const int shift = rng().between(0, 3);
        const int least = rng().pick({-100, 0});
        const std::string source = fmt::format(R"(
            kernel void test(global int* out, global const int* in) {{
                local int shared[512];
                int x = get_global_id(0), lid = get_local_id(0), low = lid & {0} - 1;
                shared[2 * lid - low] = in[(x >> {2}) * 3 + (x & 1)];
                shared[2 * lid - low + {0}] = in[x ^ {1}];
                barrier(CLK_LOCAL_MEM_FENCE);
                if (in[x] > {3})
                    out[x ^ {1}] = shared[lid | {0}] - shared[(lid ^ {1}) * 2] + in[x & ~{1}];
            }})",
                                               bit, mix, shift, least);
        const auto shared = [&](int group, int place) {
            const int x = group + (place >> 1 & -bit) + (place & (bit - 1));
            return place & bit ? in[x ^ mix] : in[(x >> shift) * 3 + (x & 1)];
        };
        const auto out = device().buffer<int>(items, 0);
        device().kernel(source).run({.global = {items}, .local = {256}}, out, device().buffer(in));
        EXPECT_TRUE(same(out.read(), tabulate<int>(items,
                                                   [&](int at) {
                                                       const int x = at ^ mix;
                                                       const int lid = x % 256;
                                                       return in[x] > least
                                                                  ? shared(x - lid, lid | bit) -
                                                                        shared(x - lid, (lid ^ mix) * 2) + in[x & ~mix]
                                                                  : 0;
                                                   })))
            << source;
    }
}

TEST(Transformations, RowsKeepTheirOwnPrivateArrays) {
    constexpr size_t side = 32;
    const auto out = device().buffer<int>(side * side);
    device()
        .kernel(R"(kernel void test(global int* out) {
            int x = get_global_id(0), y = get_global_id(1), own[37];
            for (int i = 0; i < 37; ++i) own[i] = y * i;
            out[y * 32 + x] = own[x];
        })")
        .run({.global = {side, side}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<int>(side * side, [](size_t i) { return i / side * (i % side); })));
}

struct Term {
    std::string text;
    std::vector<int> values;
};

Term combine(const Term& a, const Term& b) {
    const int k = rng().between(1, 9);
    const auto make = [&](const char* pattern, auto operation) {
        Term term{.text = fmt::format(fmt::runtime(pattern), a.text, b.text, k), .values = a.values};
        std::ranges::transform(a.values, b.values, term.values.begin(), operation);
        return term;
    };
    switch (rng().between(0, 10)) {
    case 0: return make("({0} + {1})", std::plus());
    case 1: return make("({0} - {1})", std::minus());
    case 2: return make("({0} * {2})", [&](int x, int) { return x * k; });
    case 3: return make("({0} >> {2})", [&](int x, int) { return x >> k; });
    case 4: return make("({0} / {2})", [&](int x, int) { return x / k; });
    case 5: return make("({0} % {2})", [&](int x, int) { return x % k; });
    case 6: return make("min({0}, {1})", [](int x, int y) { return std::min(x, y); });
    case 7: return make("(int)max((uint){0}, (uint){1})", [](unsigned x, unsigned y) { return std::max(x, y); });
    case 8: return make("(int)abs({0})", [](int x, int) { return std::abs(x); });
    case 9: return make("({0} < {1} ? {2} : {1})", [&](int x, int y) { return x < y ? k : y; });
    default: return make("({0} ^ {1})", std::bit_xor());
    }
}

TEST(Transformations, ArithmeticOnBytesAndShorts) {
    constexpr size_t items = 4096;
    const auto a = rng().values<cl_uchar>(items, 0, 255);
    const auto b = rng().values<cl_char>(items, -128, 127);
    const auto c = rng().values<cl_ushort>(items, 0, 65535);
    const auto d = rng().values<cl_short>(items, -32768, 32767);
    const std::array<Term, 6> leaves = {{{"(int)a[i]", {a.begin(), a.end()}},
                                         {"(int)a[i ^ 1]", tabulate<int>(items, [&](size_t i) { return a[i ^ 1]; })},
                                         {"(int)b[i]", {b.begin(), b.end()}},
                                         {"(int)b[i ^ 1]", tabulate<int>(items, [&](size_t i) { return b[i ^ 1]; })},
                                         {"(int)c[i]", {c.begin(), c.end()}},
                                         {"(int)d[i]", {d.begin(), d.end()}}}};
    const auto leaf = [&] { return leaves.at(rng().between<size_t>(0, leaves.size() - 1)); };
    for (int round = 0; round < rounds; ++round) {
        std::string source = R"(kernel void test(global int* out, global const uchar* a, global const char* b,
                                                 global const ushort* c, global const short* d) {
            int i = get_global_id(0);)";
        std::vector<int> expected;
        for (int line = 0; line < 24; ++line) {
            const Term term = combine(combine(combine(leaf(), leaf()), leaf()), combine(leaf(), leaf()));
            source += fmt::format("out[{} + i] = {};\n", expected.size(), term.text);
            expected.insert(expected.end(), term.values.begin(), term.values.end());
        }
        const auto out = device().buffer<int>(expected.size());
        device()
            .kernel(source + "}")
            .run({.global = {items}}, out, device().buffer(a), device().buffer(b), device().buffer(c),
                 device().buffer(d));
        EXPECT_TRUE(same(out.read(), expected)) << source;
    }
}

TEST(Transformations, LoopsWithManyResults) {
    constexpr size_t items = 100;
    constexpr int depth = 37;
    for (const int side : {4, 5, 6}) {
        const auto whole = rng().values<int>(items + depth * side, -9, 9);
        const std::vector<float> in(whole.begin(), whole.end());
        const auto out = device().buffer<float>(items * side * side);
        device()
            .kernel(R"(kernel void test(global float* out, global const float* in, int depth) {
                float sums[SIDE][SIDE] = {{0}};
                int x = get_global_id(0);
                for (int k = 0; k < depth; ++k)
                    for (int i = 0; i < SIDE; ++i)
                        for (int j = 0; j < SIDE; ++j)
                            sums[i][j] += in[k * SIDE + i] * in[x + k + j];
                for (int i = 0; i < SIDE * SIDE; ++i)
                    out[i * get_global_size(0) + x] = sums[i / SIDE][i % SIDE];
            })",
                    fmt::format("-D SIDE={}", side))
            .run({.global = {items}}, out, device().buffer(in), depth);
        EXPECT_TRUE(same(out.read(), tabulate<float>(items * side * side, [&](size_t at) {
                             float sum = 0;
                             for (int k = 0; k < depth; ++k)
                                 sum += in[k * side + at / items / side] * in[at % items + k + at / items % side];
                             return sum;
                         })));
    }
}

TEST(Transformations, ThreeComponentsAcrossBranchesAndLoops) {
    constexpr int items = 333;
    const auto in = rng().values<cl_uchar>(3 * items, 0, 255);
    const auto out = device().buffer<cl_uint>(3 * items);
    device()
        .kernel(R"(
        kernel void test(global uint* out, global const uchar* in, int last) {
            int i = get_global_id(0);
            uint3 sum = convert_uint3(vload3(i, in));
            for (int k = 0; k < in[3 * i] % 4; ++k)
                sum = sum * 3 + convert_uint3(vload3(min(i + k, last), in));
            vstore3(sum, i, out);
        })")
        .run({.global = {items}}, out, device().buffer(in), items - 1);
    std::vector<cl_uint> expected(in.begin(), in.end());
    for (int at = 0; at < 3 * items; ++at)
        for (int k = 0; k < in[at - at % 3] % 4; ++k)
            expected[at] = expected[at] * 3 + in[3 * std::min(at / 3 + k, items - 1) + at % 3];
    EXPECT_TRUE(same(out.read(), expected));
}

TEST(Transformations, ClampedNeighboursInLocalMemory) {
    constexpr int size = 32;
    const Kernel kernel = device().kernel(R"(
        kernel void test(global int* out, global const int* in, int low, int high, int margin) {
            local int near[32];
            int i = get_global_id(0), l = get_local_id(0);
            near[l] = in[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l >= low + margin && l <= high - margin)
                out[i] = near[max(l - 1, low)] - 2 * near[min(l + 1, high)];
        })");
    for (int round = 0; round < 8; ++round) {
        const int low = rng().between(0, round < 4 ? 3 : 20);
        const int high = rng().between(low, size - 1);
        const int margin = round % 2;
        const auto in = rng().values(2 * size, 0, 1000);
        const auto out = device().buffer<int>(in.size());
        kernel.run({.global = {in.size()}, .local = {size}}, out, device().buffer(in), low, high, margin);
        std::vector<int> expected(in.size());
        for (const int group : {0, size})
            for (int l = low + margin; l <= high - margin; ++l)
                expected[group + l] = in[group + std::max(l - 1, low)] - 2 * in[group + std::min(l + 1, high)];
        EXPECT_TRUE(same(out.read(), expected)) << low << " to " << high;
    }
}

TEST(Transformations, SumsThatNobodyReadsAllArrive) {
    constexpr size_t items = 300'000;
    const Kernel kernel = device().kernel(R"(
        kernel void test(global int* bins, global const int* in) {
            int value = in[get_global_id(0)];
            atomic_add(bins + 1 + value, value);
            if (value & 1)
                atomic_dec(bins);
        })");
    for (const int bins : {3, 5000, 200'000, 3'000'000}) {
        const auto in = rng().values<int>(items, 0, bins - 1);
        std::vector<int> expected(bins + 1);
        for (const int value : in) {
            expected[1 + value] += value;
            expected[0] -= value & 1;
        }
        const auto out = device().buffer<int>(bins + 1, 0);
        kernel.run({.global = {items}}, out, device().buffer(in));
        EXPECT_TRUE(same(out.read(), expected)) << bins;
    }
}

TEST(Transformations, AWorkItemSeesItsOwnSum) {
    const auto counts = device().buffer<int>(1000, 5);
    const auto seen = device().buffer<int>(1000);
    device()
        .kernel(R"(kernel void test(global int* counts, global int* seen) {
            atomic_inc(counts + get_global_id(0));
            seen[get_global_id(0)] = counts[get_global_id(0)];
        })")
        .run({.global = {1000}}, counts, seen);
    EXPECT_TRUE(same(seen.read(), std::vector<int>(1000, 6)));
}

TEST(Transformations, OutputsTooLargeForTheCache) {
    constexpr size_t items = 20 << 20;
    const Kernel kernel = device().kernel(R"(
        kernel void test(global uint* out, uint shift) { out[get_global_id(0) + shift] = get_global_id(0); })");
    const auto out = device().buffer<cl_uint>(items + 3);
    for (const cl_uint shift : {0U, 3U}) {
        kernel.run({.global = {items}}, out, shift);
        const auto values = out.read();
        size_t wrong = 0;
        for (size_t i = 0; i < items; i += 7)
            wrong += values[i + shift] != i;
        EXPECT_EQ(wrong, 0U);
    }
}

} // namespace
} // namespace conformance
