// The math functions, against long double and within the specification's bounds.

#include "numeric/numbers.hpp"

namespace conformance {
namespace {

class Math : public ForEachType {
protected:
    /// The bound for half, or the one that float and double share.
    static double ulps(double forHalf, double otherwise) { return type().bytes == 2 ? forHalf : otherwise; }

    static void expectUnary(const std::vector<Check>& checks) {
        expectResults(type(), checks, arguments({type()}, 10000));
    }
    static void expectBinary(const std::vector<Check>& checks) {
        expectResults(type(), checks, arguments({type(), type()}));
    }
};

#define LIKE_LIBM(name, bound)                                                                                         \
    Check {                                                                                                            \
        #name "(a)", OF_ARGUMENTS(name##l(a)), bound                                                                   \
    }
#define LIKE_LIBM_2(name, bound)                                                                                       \
    Check {                                                                                                            \
        #name "(a, b)", OF_ARGUMENTS(name##l(a, b)), bound                                                             \
    }

Number sinpi(Number x) {
    const Number turn = std::remainder(x, 2);
    const Number folded = std::fabs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn;
    return folded == 0 ? std::copysign(0.0L, x) : std::sin(folded * pi);
}

Number cospi(Number x) {
    return std::sin((0.5L - std::fabs(std::remainder(x, 2))) * pi);
}

/// glibc's powl is wrong for minus infinity to the power -2^63.
Number power(Number x, Number y) {
    return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
}

Number powr(Number x, Number y) {
    return std::isnan(y * std::log(x)) ? notANumber : power(std::fabs(x), y);
}

Number rootn(Number x, Number n) {
    const bool odd = std::fmod(n, 2) != 0;
    if (n == 0 || (x < 0 && !odd))
        return notANumber;
    return std::copysign(std::pow(std::fabs(x), 1 / n), odd ? x : 1);
}

TEST_P(Math, Exponential) {
    expectUnary({LIKE_LIBM(exp, ulps(2, 3)), LIKE_LIBM(exp2, ulps(2, 3)), LIKE_LIBM(exp10, ulps(2, 3)),
                 LIKE_LIBM(expm1, ulps(2, 3))});
}

TEST_P(Math, Logarithm) {
    expectUnary(
        {LIKE_LIBM(log, ulps(2, 3)), LIKE_LIBM(log2, ulps(2, 3)), LIKE_LIBM(log10, ulps(2, 3)), LIKE_LIBM(log1p, 2)});
}

TEST_P(Math, Trigonometric) {
    expectUnary({LIKE_LIBM(sin, ulps(2, 4)),
                 LIKE_LIBM(cos, ulps(2, 4)),
                 LIKE_LIBM(tan, ulps(2, 5)),
                 {"sinpi(a)", OF_ARGUMENTS(sinpi(a)), ulps(2, 4)},
                 {"cospi(a)", OF_ARGUMENTS(cospi(a)), ulps(2, 4)},
                 {"tanpi(a)", OF_ARGUMENTS(sinpi(a) / cospi(a)), ulps(2, 6)}});
}

TEST_P(Math, InverseTrigonometric) {
    expectUnary({LIKE_LIBM(asin, ulps(2, 4)),
                 LIKE_LIBM(acos, ulps(2, 4)),
                 LIKE_LIBM(atan, ulps(2, 5)),
                 {"asinpi(a)", OF_ARGUMENTS(std::asin(a) / pi), ulps(2, 5)},
                 {"acospi(a)", OF_ARGUMENTS(std::acos(a) / pi), ulps(2, 5)},
                 {"atanpi(a)", OF_ARGUMENTS(std::atan(a) / pi), ulps(2, 5)}});
    expectBinary({LIKE_LIBM_2(atan2, ulps(2, 6)), {"atan2pi(a, b)", OF_ARGUMENTS(std::atan2(a, b) / pi), ulps(2, 6)}});
}

TEST_P(Math, Hyperbolic) {
    expectUnary({LIKE_LIBM(sinh, ulps(2, 4)), LIKE_LIBM(cosh, ulps(2, 4)), LIKE_LIBM(tanh, ulps(2, 5)),
                 LIKE_LIBM(asinh, ulps(2, 4)), LIKE_LIBM(acosh, ulps(2, 4)), LIKE_LIBM(atanh, ulps(2, 5))});
}

TEST_P(Math, ErrorAndGamma) {
    expectUnary({LIKE_LIBM(erf, ulps(4, 16)), LIKE_LIBM(erfc, ulps(4, 16)), LIKE_LIBM(tgamma, ulps(4, 16))});
}

TEST_P(Math, LogGamma) {
    REQUIRE_WEFT();
    // Among the negative numbers are zeros of lgamma, near which only the absolute error is small.
    expectUnary({{"lgamma(a)", OF_ARGUMENTS(std::lgamma(a)), 16,
                  OF_ARGUMENTS(a >= 0 || std::isnan(a) || std::fabs(std::lgamma(a)) >= 4)}});
}

TEST_P(Math, Roots) {
    expectUnary({LIKE_LIBM(sqrt, type().bytes == 8 ? 0.501 : ulps(1.5, 3)),
                 LIKE_LIBM(cbrt, 2),
                 {"rsqrt(a)", OF_ARGUMENTS(1 / std::sqrt(a)), ulps(1, 2)}});
    expectBinary({LIKE_LIBM_2(hypot, ulps(2, 4))});
}

TEST_P(Math, Powers) {
    auto columns = arguments({type(), type()});
    // Random pairs mostly overflow; these exponents span the finite results, where errors are magnified most.
    for (size_t row = columns[0].values.size() - 1500; row < columns[0].values.size(); ++row) {
        const Number base = type().round(row % 2 ? rng().between(0.6, 1.5) : std::fabs(type().random()));
        columns[0].values[row] = base;
        columns[1].values[row] = type().round(rng().between(-1.1, 1.1) * type().maxExponent / std::log2(base));
    }
    expectResults(type(),
                  {{"pow(a, b)", OF_ARGUMENTS(power(a, b)), ulps(4, 16)},
                   {"powr(a, b)", OF_ARGUMENTS(powr(a, b)), ulps(4, 16)},
                   {"pow(a, (T)2)", OF_ARGUMENTS(a * a), ulps(4, 16)}},
                  columns);
}

TEST_P(Math, ExponentsThatAreSmallConstants) {
    std::vector<Check> checks;
    for (const double y : {0.5, -0.5, -1.0, 1.5, -1.5, -2.0, 2.5, -2.5, 3.0, -3.0, -4.0, 5.0, -5.0}) {
        checks.push_back({fmt::format("pow(a, (T){:.1f}f)", y), OF_ARGUMENTS(power(a, y)), ulps(4, 16)});
        checks.push_back({fmt::format("powr(a, (T){:.1f}f)", y), OF_ARGUMENTS(powr(a, y)), ulps(4, 16)});
        if (y == std::trunc(y))
            checks.push_back({fmt::format("pown(a, (int#){})", y), OF_ARGUMENTS(power(a, y)), ulps(4, 16)});
    }
    expectResults(type(), checks, arguments({type()}));
}

TEST_P(Math, IntegerExponents) {
    expectResults(type(),
                  {{"pown(a, b)", OF_ARGUMENTS(std::pow(a, b)), ulps(4, 16)},
                   {"rootn(a, b)", OF_ARGUMENTS(rootn(a, b)), ulps(4, 16)},
                   {"ldexp(a, b)", OF_ARGUMENTS(std::ldexp(a, static_cast<int>(b)))}},
                  arguments({type(), intType}));
}

TEST_P(Math, Rounding) {
    expectUnary({LIKE_LIBM(ceil, 0), LIKE_LIBM(floor, 0), LIKE_LIBM(trunc, 0), LIKE_LIBM(rint, 0), LIKE_LIBM(round, 0),
                 LIKE_LIBM(fabs, 0), LIKE_LIBM(logb, 0)});
    expectResults(intType, {{"ilogb(a)", OF_ARGUMENTS(std::ilogb(a)), 0, OF_ARGUMENTS(std::isnormal(a))}},
                  arguments({type()}));
    EXPECT_THAT(evaluate(intType, {"ilogb(a) == (a == 0 ? FP_ILOGB0 : isnan(a) ? FP_ILOGBNAN : INT_MAX)"},
                         {{type(), {0, infinity, notANumber}}}, 1)[0],
                testing::Each(1));
}

TEST_P(Math, Remainders) {
    expectBinary({LIKE_LIBM_2(fmod, 0), LIKE_LIBM_2(remainder, 0)});
}

TEST_P(Math, Comparing) {
    const auto next = [](Number x, Number y) {
        if (std::isunordered(x, y) || x == y)
            return std::isnan(x) ? x : y;
        return type().round(std::nextafter(x, y), y > x ? Rounding::up : Rounding::down);
    };
    const auto notBothZero = OF_ARGUMENTS(a != 0 || b != 0);
    const auto byMagnitude = [](Number larger, Number smaller, Number a, Number b, Number tie) {
        return larger > smaller ? a : smaller > larger ? b : tie;
    };
    expectBinary(
        {LIKE_LIBM_2(copysign, 0),
         LIKE_LIBM_2(fdim, 0.501),
         {"nextafter(a, b)", OF_ARGUMENTS(next(a, b))},
         {"fmin(a, b)", OF_ARGUMENTS(std::fmin(a, b)), 0, notBothZero},
         {"fmax(a, b)", OF_ARGUMENTS(std::fmax(a, b)), 0, notBothZero},
         {"minmag(a, b)", OF_ARGUMENTS(byMagnitude(std::fabs(b), std::fabs(a), a, b, std::fmin(a, b))), 0, notBothZero},
         {"maxmag(a, b)", OF_ARGUMENTS(byMagnitude(std::fabs(a), std::fabs(b), a, b, std::fmax(a, b))), 0,
          notBothZero}});
    expectResults(type(), {{"nan(a)", OF_ARGUMENTS(notANumber)}}, arguments({type().integer(false)}, 100));
}

TEST_P(Math, FusedMultiplyAdd) {
    auto columns = arguments({type(), type(), type()});
    // Where the product cancels, a second rounding shows.
    for (size_t row = 0; row < columns[2].values.size(); row += 3)
        columns[2].values[row] = type().round(-columns[0].values[row] * columns[1].values[row]);
    const auto fused = [](Number a, Number b, Number c) -> Number {
        if (type().bytes == 4)
            return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
        return std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c));
    };
    expectResults(type(), {{"fma(a, b, c)", fused}}, columns);
}

TEST_P(Math, PointerOutputs) {
    const auto fraction = [](Number x) {
        if (x == 0 || !std::isfinite(x))
            return std::isnan(x) ? x : std::copysign(0.0L, x);
        return std::min(x - std::floor(x), 1 - type().ulp(0.5L));
    };
    const auto mantissa = [](Number x) { return std::isnormal(x) ? std::ldexp(x, -std::ilogb(x) - 1) : x; };
    const auto quotient = [](Number x, Number y) -> Number {
        const Number low = std::fmod(x, 128 * y);
        return std::isnan(low) ? 0 : std::fmod(std::rint((low - std::remainder(x, y)) / y), 128);
    };
    const auto columns = arguments({type(), type()}, 1000);
    expectResults(
        type(),
        {{"({ T whole; fract(a, &whole); })", OF_ARGUMENTS(fraction(a)), 0.501},
         {"({ T whole; fract(a, &whole); whole; })", OF_ARGUMENTS(std::floor(a))},
         {"({ T whole; modf(a, &whole); })", OF_ARGUMENTS(std::copysign(std::isinf(a) ? 0 : a - std::trunc(a), a))},
         {"({ T whole; modf(a, &whole); whole; })", OF_ARGUMENTS(std::trunc(a))},
         {"({ int# exponent; frexp(a, &exponent); })", OF_ARGUMENTS(mantissa(a))},
         {"({ int# quotient; remquo(a, b, &quotient); })", OF_ARGUMENTS(std::remainder(a, b))},
         {"({ T cosine; sincos(a, &cosine); })", OF_ARGUMENTS(std::sin(a)), ulps(2, 4)},
         {"({ T cosine; sincos(a, &cosine); cosine; })", OF_ARGUMENTS(std::cos(a)), ulps(2, 4)}},
        columns);
    expectResults(intType,
                  {{"({ int# exponent; frexp(a, &exponent); exponent; })",
                    OF_ARGUMENTS(std::isnormal(a) ? std::ilogb(a) + 1 : 0)},
                   {"({ int# quotient; remquo(a, b, &quotient); quotient % 128; })", OF_ARGUMENTS(quotient(a, b))},
                   {"({ int# sign; lgamma_r(a, &sign); sign; })",
                    OF_ARGUMENTS(a > 0 ? 1 : (sinpi(a) > 0) - (sinpi(a) < 0)), 0, OF_ARGUMENTS(std::isfinite(a))}},
                  columns);
}

INSTANTIATE_FOR_TYPES(Math, floatingTypes);

TEST(MathOutputs, ReachEveryAddressSpace) {
    REQUIRE("__opencl_c_generic_address_space");
    const char* source = R"(
        kernel void split(global float4* out) {
            local float4 shared;
            float4 own, x = (float4)(1.5f, -2.25f, 3, 4.75f);
            out[3] = modf(x, out) + modf(2 * x, &shared) + modf(4 * x, &own);
            out[1] = shared;
            out[2] = own;
        })";
    for (const char* standard : {"-cl-std=CL1.2", "-cl-std=CL3.0"}) {
        const auto out = device().buffer<float>(16);
        device().kernel(source, standard).run({.global = {1}}, out);
        EXPECT_THAT(out.read(),
                    testing::ElementsAreArray<float>({1, -2, 3, 4, 3, -4, 6, 9, 6, -9, 12, 19, 0.5, -0.75, 0, 1.25}));
    }
}

/// Each function's half_ or native_ form, for the arguments that `applies` to.
std::vector<Check> fastChecks(const std::string& prefix, double ulps,
                              const std::function<bool(Number, Number, Number)>& applies) {
    std::vector<Check> checks = {LIKE_LIBM(sin, ulps),
                                 LIKE_LIBM(cos, ulps),
                                 LIKE_LIBM(tan, ulps),
                                 LIKE_LIBM(exp, ulps),
                                 LIKE_LIBM(exp2, ulps),
                                 LIKE_LIBM(exp10, ulps),
                                 LIKE_LIBM(log, ulps),
                                 LIKE_LIBM(log2, ulps),
                                 LIKE_LIBM(log10, ulps),
                                 LIKE_LIBM(sqrt, ulps),
                                 {"rsqrt(a)", OF_ARGUMENTS(1 / std::sqrt(a)), ulps},
                                 {"recip(a)", OF_ARGUMENTS(1 / a), ulps},
                                 {"divide(a, b)", OF_ARGUMENTS(a / b), ulps},
                                 {"powr(a, b)", OF_ARGUMENTS(powr(a, b)), ulps}};
    for (Check& check : checks) {
        check.expression.insert(0, prefix);
        // Denormals may be flushed.
        check.applies = [applies, reference = check.reference](Number a, Number b, Number c) {
            const auto isDenormal = [](Number x) { return x != 0 && std::fabs(x) < 0x1p-125L; };
            return applies(a, b, c) && !isDenormal(a) && !isDenormal(b) && !isDenormal(reference(a, b, c));
        };
    }
    return checks;
}

TEST(FastMath, HalfPrecisionFunctions) {
    const auto inRange = OF_ARGUMENTS(!std::isfinite(a) || std::fabs(a) <= 0x1p16L);
    expectResults(floatType, fastChecks("half_", 8192, inRange), arguments({floatType, floatType}));
    // Beyond their domain they may be inaccurate, but are still sines and cosines.
    for (const Numbers& results :
         evaluate(floatType, {"half_sin(a)", "half_cos(a)"}, {{floatType, {0x1.f76p24L, 0x1.f8p24L, 0x1.354p66L}}}, 1))
        EXPECT_THAT(results, testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(1))));
}

Column column(float low, float high) {
    return {floatType, tabulate<Number>(960, [&](size_t) { return rng().between(low, high); })};
}

TEST(FastMath, RelaxedFunctions) {
    const std::string relaxed = "-cl-fast-relaxed-math";
    // Adding 4 turns a bound on the absolute error, 2^-11, into one in ulps.
    expectResults(floatType,
                  {{"sin(a) + 4", OF_ARGUMENTS(std::sin(a) + 4), 2048},
                   {"cos(a) + 4", OF_ARGUMENTS(std::cos(a) + 4), 2048},
                   LIKE_LIBM(exp, 9),
                   LIKE_LIBM(exp2, 9),
                   LIKE_LIBM(exp10, 8192),
                   {"pow(a, rint(b))", OF_ARGUMENTS(std::pow(a, std::rint(b))), 8192}},
                  {column(-3.14F, 3.14F), column(-8, 8)}, relaxed);
    expectResults(floatType,
                  {LIKE_LIBM(log, 3),
                   LIKE_LIBM(log2, 3),
                   {"rsqrt(a)", OF_ARGUMENTS(1 / std::sqrt(a)), 2},
                   {"powr(a, b)", OF_ARGUMENTS(powr(a, b)), 8192},
                   {"tan(b)", OF_ARGUMENTS(std::tan(b)), 8192}},
                  {column(2, 1000), column(0.1F, 1.5F)}, relaxed);
}

TEST(FastMath, NativeFunctions) {
    REQUIRE_WEFT();
    const auto awayFromOne = OF_ARGUMENTS(std::fabs(a - 1) > 0.1L);
    expectResults(floatType, fastChecks("native_", 256, awayFromOne), {column(0.1F, 1.4F), column(-8, 8)});
}

} // namespace
} // namespace conformance
