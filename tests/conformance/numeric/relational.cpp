// Relational functions, whose truth is 1 for a scalar and -1 for a vector.

#include "numeric/numbers.hpp"

namespace conformance {
namespace {

class Relational : public ForEachType {};

TEST_P(Relational, Comparisons) {
    const Number leastNormal = type().ulp(0) / type().ulp(1);
    for (const int width : {1, randomWidth()}) {
        const int truth = width == 1 ? 1 : -1;
        expectAtWidth(width, width == 1 ? intType : type().integer(true),
                      {{"isequal(a, b)", OF_ARGUMENTS(truth * (a == b))},
                       {"isnotequal(a, b)", OF_ARGUMENTS(truth * (a != b))},
                       {"isgreater(a, b)", OF_ARGUMENTS(truth * (a > b))},
                       {"isgreaterequal(a, b)", OF_ARGUMENTS(truth * (a >= b))},
                       {"isless(a, b)", OF_ARGUMENTS(truth * (a < b))},
                       {"islessequal(a, b)", OF_ARGUMENTS(truth * (a <= b))},
                       {"islessgreater(a, b)", OF_ARGUMENTS(truth * std::islessgreater(a, b))},
                       {"isordered(a, b)", OF_ARGUMENTS(truth * !std::isunordered(a, b))},
                       {"isunordered(a, b)", OF_ARGUMENTS(truth * std::isunordered(a, b))},
                       {"isfinite(a)", OF_ARGUMENTS(truth * std::isfinite(a))},
                       {"isinf(a)", OF_ARGUMENTS(truth * std::isinf(a))},
                       {"isnan(a)", OF_ARGUMENTS(truth * std::isnan(a))},
                       {"isnormal(a)", OF_ARGUMENTS(truth * (std::isfinite(a) && std::fabs(a) >= leastNormal))},
                       {"signbit(a)", OF_ARGUMENTS(truth * std::signbit(a))}},
                      arguments({type(), type()}, 300));
    }
}

TEST_P(Relational, BitSelect) {
    const auto merged = [](uint64_t a, uint64_t b, uint64_t c) { return type().fromBits((a & ~c) | (b & c)); };
    expectResults(type(),
                  {{"bitselect(a, b, c)", OF_ARGUMENTS(merged(type().toBits(a), type().toBits(b), type().toBits(c)))}},
                  arguments({type(), type(), type()}, 300));
}

INSTANTIATE_FOR_TYPES(Relational, floatingTypes);

class Select : public ForEachType {};

TEST_P(Select, TestsAScalarForZeroAndAVectorForItsTopBits) {
    const Type& mask = type().integer(rng().chance(0.5));
    const auto columns = arguments({type(), type(), mask}, 300);
    expectAtWidth(1, type(), {{"select(a, b, c)", OF_ARGUMENTS(c != 0 ? b : a)}}, columns);
    expectAtWidth(randomWidth(), type(),
                  {{"select(a, b, c)", OF_ARGUMENTS(mask.toBits(c) >> (mask.bits() - 1) ? b : a)}}, columns);
}

INSTANTIATE_FOR_TYPES(Select, allTypes());

TEST(AnyAndAll, TestTopBits) {
    for (const Type& type : integerTypes) {
        if (!type.isSigned)
            continue;
        const int width = randomWidth();
        // Each vector leans one way, so that both answers occur at any width.
        const auto leaning = [&](size_t row) {
            const bool negative = (row / width % 2 == 0) != rng().chance(0.5 / width);
            return negative ? rng().pick({type.least(), -1.0L}) : rng().pick({0.0L, type.most()});
        };
        const Numbers values = tabulate<Number>(960, leaning);
        const auto results = evaluate(intType, {"(int#)any(a)", "(int#)all(a)"}, {{type, values}}, width);
        for (size_t row = 0; row < values.size(); row += width) {
            const auto negatives = std::count_if(&values[row], &values[row] + width, [](Number x) { return x < 0; });
            ASSERT_EQ(results[0][row], negatives > 0) << type << width;
            ASSERT_EQ(results[1][row], negatives == width) << type << width;
        }
    }
}

} // namespace
} // namespace conformance
