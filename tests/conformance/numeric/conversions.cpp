// Conversions in every rounding mode, including those of vload_half and vstore_half.

#include "numeric/numbers.hpp"

namespace conformance {
namespace {

std::vector<Check> conversionsBetween(const Type& from, const Type& to) {
    std::vector<Check> checks;
    const auto add = [&](const char* suffix, Rounding mode) {
        const std::string plain = fmt::format("convert_{}#{}(a)", to.name, suffix);
        if (to.isFloating()) {
            checks.push_back({plain, OF_ARGUMENTS(to.round(a, mode))});
            return;
        }
        const auto saturated =
            OF_ARGUMENTS(std::isnan(a) ? 0 : std::clamp(roundToInteger(a, mode), to.least(), to.most()));
        checks.push_back({fmt::format("convert_{}#_sat{}(a)", to.name, suffix), saturated});
        if (from.isFloating())
            checks.push_back({plain, saturated, 0, OF_ARGUMENTS(saturated(a, b, c) == roundToInteger(a, mode))});
        else
            checks.push_back({plain, OF_ARGUMENTS(to.fromBits(from.toBits(a)))});
    };
    add("", to.isFloating() ? Rounding::nearestEven : Rounding::towardZero);
    for (size_t mode = 0; mode < roundingSuffixes.size(); ++mode)
        add(roundingSuffixes[mode], static_cast<Rounding>(mode));
    return checks;
}

/// Values of `from`, with many at and beside the ties between neighbouring values of `to`.
std::vector<Column> nearTies(const Type& from, const Type& to) {
    auto columns = arguments({from}, 600);
    if (!from.isFloating() || !to.isFloating())
        return columns;
    for (size_t row = 0; row < 480; ++row) {
        const Number value = to.random();
        const Number tie = std::isfinite(value) ? value + to.ulp(value) / 2 : 0;
        columns[0].values.push_back(from.round(tie + rng().between(-1, 1) * from.ulp(tie)));
    }
    return columns;
}

class Conversions : public ForEachType {};

TEST_P(Conversions, FromEveryType) {
    for (const Type& from : allTypes())
        if (from.isSupported())
            expectAtWidth(rng().chance(0.5) ? 1 : randomWidth(), type(), conversionsBetween(from, type()),
                          nearTies(from, type()));
}

INSTANTIATE_FOR_TYPES(Conversions, allTypes());

class HalfStorage : public ForEachType {};

TEST_P(HalfStorage, RoundsInEveryMode) {
    std::vector<Check> checks;
    for (size_t mode = 0; mode < roundingSuffixes.size(); ++mode) {
        const char* roundTrip =
            "({{ ushort bits[16]; vstore_half#{}(a, 0, (half*)bits); vload_half#(0, (half*)bits); }})";
        checks.push_back({fmt::format(fmt::runtime(roundTrip), roundingSuffixes[mode]),
                          OF_ARGUMENTS(halfType.round(a, static_cast<Rounding>(mode)))});
    }
    expectResults(floatType, checks, nearTies(type(), halfType));
}

INSTANTIATE_FOR_TYPES(HalfStorage, (std::array{floatType, doubleType}));

TEST(HalfStorageLayout, ThreeComponentsLeaveTheirNeighboursAlone) {
    const auto halves = [](const Numbers& values) {
        return tabulate<cl_half>(values.size(), [&](size_t i) { return halfType.toBits(values[i]); });
    };
    const auto in = device().buffer(halves({0, 1, 2, 3, 4, 5, 6, 7}));
    const auto packed = device().buffer(halves(Numbers(8, 9)));
    const auto aligned = device().buffer(halves(Numbers(8, 9)));
    const Kernel kernel = device().kernel(R"(
        kernel void copy(constant half* in, global half* packed, global half* aligned) {
            size_t i = get_global_id(0);
            vstore_half3(vloada_half3(i, in), i, packed + 1);
            vstorea_half3(vload_half3(i, in + 1), i, aligned);
        })");
    kernel.run({.global = {2}}, in, packed, aligned);
    EXPECT_TRUE(same(packed.read(), halves({9, 0, 1, 2, 4, 5, 6, 9})));
    EXPECT_TRUE(same(aligned.read(), halves({1, 2, 3, 9, 4, 5, 6, 9})));
}

} // namespace
} // namespace conformance
