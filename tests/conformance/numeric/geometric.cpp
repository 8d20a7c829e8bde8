// The geometric and common functions.

#include "numeric/numbers.hpp"

namespace conformance {
namespace {

/// Vectors of `width` components whose sizes are near 2^exponent, for exponents drawn from a range.
Column vectors(const Type& type, int width, int leastExponent, int mostExponent) {
    Column column = {type, {}};
    for (int vector = 0; vector < 240; ++vector) {
        const int exponent = rng().between(leastExponent, mostExponent);
        for (int i = 0; i < width; ++i)
            column.values.push_back(type.round(std::ldexp(rng().between(-1.0L, 1.0L), exponent)));
    }
    return column;
}

/// The dot product of the vectors that hold `row`.
Number dotAt(const Numbers& a, const Numbers& b, size_t row, int width) {
    const size_t first = row - row % width;
    return std::inner_product(&a[first], &a[first] + width, &b[first], 0.0L);
}

class Geometric : public ForEachType {
protected:
    static void expectLengths(const std::string& prefix, int width, const Column& a, double ulps) {
        const auto results = evaluate(
            type(), {"(T)" + prefix + "length(a)", "(T)" + prefix + "distance(a, -a)", prefix + "normalize(a)"}, {a},
            width);
        for (size_t row = 0; row < a.values.size(); ++row) {
            const Number length = std::sqrt(dotAt(a.values, a.values, row, width));
            const std::array exact = {length, 2 * length, length == 0 ? 0 : a.values[row] / length};
            for (size_t i = 0; i < exact.size(); ++i)
                ASSERT_LE(std::fabs(results[i][row] - exact[i]), ulps * type().ulp(exact[i]))
                    << prefix << "function " << i << " at width " << width << ", length " << length;
        }
    }
};

TEST_P(Geometric, LengthsNeitherOverflowNorUnderflow) {
    for (int width = 1; width <= 4; ++width)
        expectLengths("", width, vectors(type(), width, std::ilogb(type().ulp(0)), type().maxExponent - 2),
                      2.75 + 0.5 * width);
    if (type().bytes == 4)
        expectLengths("fast_", 3, vectors(type(), 3, -40, 40), 8192);
}

TEST_P(Geometric, NormalizeSpecialCases) {
    const Column column = {type(), {0, -0.0L, infinity, -3, 5, -infinity, notANumber, 1}};
    const Numbers actual = evaluate(type(), {"normalize(a)"}, {column}, 2)[0];
    EXPECT_THAT(Numbers(actual.begin(), actual.begin() + 6), testing::ElementsAre(0, 0, 1, 0, 0, -1));
    EXPECT_TRUE(std::isnan(actual[6]) && std::isnan(actual[7]));
}

TEST_P(Geometric, DotAndCross) {
    for (const int width : {3, 4}) {
        const Column a = vectors(type(), width, 0, 0);
        const Column b = vectors(type(), width, 0, 0);
        const auto results = evaluate(type(), {"(T)dot(a, b)", "cross(a, b)"}, {a, b}, width);
        for (size_t row = 0; row < a.values.size(); ++row) {
            const size_t axis = row % width;
            const size_t next = row - axis + (axis + 1) % 3;
            const size_t last = row - axis + (axis + 2) % 3;
            const Number cross = axis == 3 ? 0 : a.values[next] * b.values[last] - a.values[last] * b.values[next];
            ASSERT_LE(std::fabs(results[0][row] - dotAt(a.values, b.values, row, width)),
                      (2 * width - 1) * type().ulp(1));
            ASSERT_LE(std::fabs(results[1][row] - cross), 3 * type().ulp(1));
        }
    }
}

INSTANTIATE_FOR_TYPES(Geometric, floatingTypes);

class Common : public ForEachType {};

TEST_P(Common, ExactFunctions) {
    const auto ordinary = OF_ARGUMENTS(std::isnormal(a) && std::isnormal(b));
    expectResults(
        type(),
        {{"min(a, b)", OF_ARGUMENTS(std::min(a, b)), 0, ordinary},
         {"max(a, b)", OF_ARGUMENTS(std::max(a, b)), 0, ordinary},
         {"clamp(a, b, c)", OF_ARGUMENTS(std::fmin(std::fmax(a, b), c)), 0, OF_ARGUMENTS(b <= c && b != 0 && c != 0)},
         {"step(a, b)", OF_ARGUMENTS(b < a ? 0 : 1)},
         {"sign(a)", OF_ARGUMENTS(std::isnan(a) ? 0
                                  : a == 0      ? a
                                                : std::copysign(1.0L, a))},
         {"degrees(a)", OF_ARGUMENTS(a * 180 / pi), 2},
         {"radians(a)", OF_ARGUMENTS(a * pi / 180), 2}},
        arguments({type(), type(), type()}, 500));
}

TEST_P(Common, Interpolation) {
    const int width = randomWidth();
    const Column x = vectors(type(), width, 0, 0);
    const auto results =
        evaluate(type(), {"mix(a, (T)3, fabs(a))", fmt::format("smoothstep(({0})-0.5f, ({0})0.5f, a)", type().name)},
                 {x}, width);
    for (size_t row = 0; row < x.values.size(); ++row) {
        const Number a = x.values[row];
        const Number t = std::clamp(a + 0.5L, 0.0L, 1.0L);
        ASSERT_LE(std::fabs(results[0][row] - (a + (3 - a) * std::fabs(a))), 8 * type().ulp(1));
        ASSERT_LE(std::fabs(results[1][row] - t * t * (3 - 2 * t)), 8 * type().ulp(1));
    }
}

INSTANTIATE_FOR_TYPES(Common, floatingTypes);

} // namespace
} // namespace conformance
