// Kernels as large as code generators make them. A build whose time explodes runs into the harness's time limit.

#include "harness/test.hpp"

namespace conformance {
namespace {

constexpr size_t groupItems = 64;

/// The statements see `value`, `lid` and `shared`.
std::vector<cl_uint> runStatements(const std::string& statements, const std::string& helpers = "") {
    const auto out = device().buffer<cl_uint>(groupItems);
    device()
        .kernel(helpers + R"(
        kernel void test(global uint* out) {
            local uint shared[64];
            uint lid = get_local_id(0), value = lid;
        )" + statements +
                "out[lid] = value; }")
        .run({.global = {groupItems}, .local = {groupItems}}, out);
    return out.read();
}

std::vector<cl_uint> startingValues() {
    return tabulate<cl_uint>(groupItems, std::identity());
}

TEST(GeneratedCode, ThousandsOfStatements) {
    std::string text;
    auto expected = startingValues();
    for (const cl_uint constant : rng().values<cl_uint>(3000)) {
        text += fmt::format("value = (value ^ value >> 7) * 5 + {}u;\n", constant);
        for (cl_uint& value : expected)
            value = ((value ^ (value >> 7)) * 5) + constant;
    }
    EXPECT_TRUE(same(runStatements(text), expected));
}

TEST(GeneratedCode, HundredsOfDivergentBranches) {
    std::string text;
    auto expected = startingValues();
    for (const cl_uint constant : rng().values<cl_uint>(300)) {
        text += fmt::format(
            "if (value & {}) {{ out[lid] = value; value = value * 3 + {}u; }} else value = value / 2 + lid;\n",
            1 << (constant % 8), constant);
        for (cl_uint lid = 0; lid < groupItems; ++lid)
            expected[lid] = (expected[lid] & (1 << (constant % 8))) != 0 ? (expected[lid] * 3) + constant
                                                                         : (expected[lid] / 2) + lid;
    }
    EXPECT_TRUE(same(runStatements(text), expected));
}

// Long enough for its tuned variant to be compiled in parts, which pass the outer mask on.
TEST(GeneratedCode, HundredsOfLoopsAndGuardedStores) {
    std::string text;
    auto expected = startingValues();
    for (const cl_uint constant : rng().values<cl_uint>(700)) {
        text += fmt::format(R"(
            for (uint left = value % 4; left > 0; --left) value = (value ^ value >> 5) * 3 + lid;
            if (value & {}) {{ out[lid ^ get_group_id(0)] = value; value += {}u; }})",
                            1 << (constant % 8), constant);
        for (cl_uint lid = 0; cl_uint& value : expected) {
            for (cl_uint left = value % 4; left > 0; --left)
                value = ((value ^ (value >> 5)) * 3) + lid;
            value += (value & (1 << (constant % 8))) != 0 ? constant : 0;
            ++lid;
        }
    }
    for (cl_uint lid = 0; lid < groupItems; lid += 5)
        expected[lid] = lid;
    EXPECT_TRUE(same(runStatements("if (lid % 5 != 0) {" + text + "}"), expected));
}

TEST(GeneratedCode, ManyBarriersUnderConditions) {
    std::string text;
    auto expected = startingValues();
    for (cl_uint step = 0; step < 50; ++step) {
        text += fmt::format(R"(
            if (get_num_groups(0) + {0} != 7) {{
                shared[lid] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                value = 3 * value + shared[(lid + {0}) % 64];
                barrier(CLK_LOCAL_MEM_FENCE);
            }})",
                            step);
        if (1 + step != 7)
            expected = tabulate<cl_uint>(
                groupItems, [&](size_t lid) { return (3 * expected[lid]) + expected[(lid + step) % groupItems]; });
    }
    EXPECT_TRUE(same(runStatements(text), expected));
}

TEST(GeneratedCode, DeeplyNestedShortLoops) {
    constexpr int depth = 16;
    std::string text;
    for (int level = 0; level < depth; ++level)
        text += fmt::format("for (int i{0} = 0; i{0} < 2; ++i{0})\n", level);
    auto expected = startingValues();
    for (cl_uint& value : expected)
        for (int i = 0; i < 1 << depth; ++i)
            value = (value ^ (value >> 3)) + 77;
    EXPECT_TRUE(same(runStatements(text + "value = (value ^ value >> 3) + 77;"), expected));
}

TEST(GeneratedCode, HelpersThatDoubleAtEachLevel) {
    constexpr int depth = 11;
    std::string helpers = "uint f0(uint value) { return (value ^ value >> 3) + 77; }\n";
    for (int level = 1; level <= depth; ++level)
        helpers += fmt::format("uint f{0}(uint value) {{ return f{1}(f{1}(value)); }}\n", level, level - 1);
    auto expected = startingValues();
    for (cl_uint& value : expected)
        for (int i = 0; i < 1 << depth; ++i)
            value = (value ^ (value >> 3)) + 77;
    EXPECT_TRUE(same(runStatements(fmt::format("value = f{}(value);", depth), helpers), expected));
}

} // namespace
} // namespace conformance
