#include "harness/test.hpp"

namespace conformance {
namespace {

template <typename... Arguments>
std::string output(const Kernel& kernel, size_t items, const Arguments&... arguments) {
    testing::internal::CaptureStdout();
    kernel.run({.global = {items}}, arguments...);
    device().finish();
    return testing::internal::GetCapturedStdout();
}

std::string printed(const std::string& arguments, const std::string& options = {}) {
    return output(device().kernel("kernel void k(int one) { printf(" + arguments + "); }", options), 1, 1);
}

TEST(Printf, Scalars) {
    EXPECT_EQ(printed(R"("100%% plain\n")"), "100% plain\n");
    EXPECT_EQ(printed(R"("%d|%5i|%-4u|%+03d|%#x|%#o|%.3X", -one, 2, 3u, 4, 255, 8, 10)"),
              "-1|    2|3   |+04|0xff|010|00A");
    EXPECT_EQ(printed(R"("%hhd %hu %ld %lx %c", (char)-3, (ushort)65535, -5000000000L, 1UL << 63, 'w')"),
              "-3 65535 -5000000000 8000000000000000 w");
    EXPECT_EQ(printed(R"("%f %.2e %g %8.3f %.1a %F", 1.5f, 1234.5f, 0.25f, -2.0f, 1.5f, INFINITY)"),
              "1.500000 1.23e+03 0.25   -2.000 0x1.8p+0 INF");
}

TEST(Printf, NumbersAreAsInC) {
    const Kernel kernel = device().kernel(R"(kernel void k(float x, int n) {
        printf("%f|%.0f|%12.3f|%-12.3f|%.30f|%d|%7d|%.4d|%u|%12u", x, x, x, x, x, n, n, n, n, n);
    })");
    for (const float x : {0.0F, -0.0F, 0.5F, 1.5F, 2.5F, -0.0004F, 0.0625F, 1e-40F, 3e38F, INFINITY, -INFINITY, NAN}) {
        const int n = std::bit_cast<int>(x) >> 12;
        std::array<char, 512> expected{};
        ASSERT_GT(std::snprintf(expected.data(), expected.size(), "%f|%.0f|%12.3f|%-12.3f|%.30f|%d|%7d|%.4d|%u|%12u", x,
                                x, x, x, x, n, n, n, n, n),
                  0);
        EXPECT_EQ(output(kernel, 1, x, n), expected.data());
    }
}

TEST(Printf, Vectors) {
    EXPECT_EQ(printed(R"("%v2hhd %#v3hx %v2lu", (char2)(-1, 2), (ushort3)(1, 2, 255), (ulong2)(one, ULONG_MAX))"),
              "-1,2 0x1,0x2,0xff 1,18446744073709551615");
    EXPECT_EQ(printed(R"("%4.1v3hlf|%d", (float3)(one, 2, 3), 9)"), " 1.0, 2.0, 3.0|9");
}

TEST(Printf, FieldsMayBeWide) {
    EXPECT_EQ(printed(R"("%64d%65d%-300d|", one, 2, 3)"), fmt::format("{:64}{:65}{:<300}|", 1, 2, 3));
}

TEST(Printf, StringsStayText) {
    EXPECT_EQ(printed(R"("%s|%6s|%-4.2s|%s|%s", "a%dn", "abcd", "xyz", "", one ? "yes" : "no")"),
              "a%dn|  abcd|xy  ||yes");
}

TEST(Printf, BeyondTheSpecification) {
    REQUIRE_WEFT();
    EXPECT_EQ(printed(R"("%d %n %q %d %", 1, 2, 3)", "-w"), "1 %n %q %d %");
    EXPECT_EQ(printed(R"("%*d|%.*f", 3, one, 1, 2.0f)", "-w"), "  1|2.0");
    EXPECT_EQ(printed(R"(one ? "%s %d" : "", "chosen", 2)", "-w"), "chosen 2");
    EXPECT_EQ(printed(R"("%d", one)", "-cl-std=CL1.1"), "1");
}

TEST(Printf, FullBufferKeepsWholeLinesAndReportsTheRest) {
    REQUIRE_WEFT();
    const std::string line = std::string(499, '-') + "\n";
    const size_t items = 2 * device().info<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE) / line.size();
    const auto results = device().buffer<int>(items, 1);
    const std::string text = output(device().kernel("kernel void k(global int* r) { r[get_global_id(0)] = printf(\"" +
                                                    line.substr(0, 499) + "\\n\"); }"),
                                    items, results);
    const size_t succeeded = std::ranges::count(results.read(), 0);
    EXPECT_GT(succeeded, items / 3);
    EXPECT_EQ(std::ranges::count(results.read(), -1), items - succeeded);
    EXPECT_EQ(text.size(), succeeded * line.size());
    EXPECT_EQ(std::ranges::count(text, '\n'), succeeded);
}

} // namespace
} // namespace conformance
