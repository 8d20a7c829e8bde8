// The integer functions, against 128-bit arithmetic.

#include "numeric/numbers.hpp"

#include <bit>

namespace conformance {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

Wide wide(Number x) {
    return static_cast<Wide>(x);
}

class Integer : public ForEachType {
protected:
    static Number wrap(UnsignedWide x) { return type().fromBits(static_cast<uint64_t>(x)); }
    static Number saturate(Number x) { return std::clamp(x, type().least(), type().most()); }
    static uint64_t pattern(Number x) { return type().toBits(x) & (UINT64_MAX >> (64 - type().bits())); }
    static UnsignedWide product(Number a, Number b) {
        return static_cast<UnsignedWide>(wide(a)) * static_cast<UnsignedWide>(wide(b));
    }
    static std::vector<Column> threeArguments() { return arguments({type(), type(), type()}, 1000); }
};

TEST_P(Integer, Sums) {
    expectResults(type(),
                  {{"add_sat(a, b)", OF_ARGUMENTS(saturate(a + b))},
                   {"sub_sat(a, b)", OF_ARGUMENTS(saturate(a - b))},
                   {"hadd(a, b)", OF_ARGUMENTS(wrap((wide(a) + wide(b)) >> 1))},
                   {"rhadd(a, b)", OF_ARGUMENTS(wrap((wide(a) + wide(b) + 1) >> 1))},
                   {"min(a, b)", OF_ARGUMENTS(std::min(a, b))},
                   {"max(a, b)", OF_ARGUMENTS(std::max(a, b))},
                   {"clamp(a, b, c)", OF_ARGUMENTS(std::clamp(a, b, c)), 0, OF_ARGUMENTS(b <= c)}},
                  threeArguments());
    expectResults(type().integer(false),
                  {{"abs(a)", OF_ARGUMENTS(std::fabs(a))}, {"abs_diff(a, b)", OF_ARGUMENTS(std::fabs(a - b))}},
                  arguments({type(), type()}, 1000));
}

TEST_P(Integer, Products) {
    const auto saturated = [](Number a, Number b, Number c) {
        return saturate(std::fabs(a * b) > 0x1p100L ? a * b : static_cast<Number>(wide(a) * wide(b) + wide(c)));
    };
    std::vector<Check> checks = {{"mul_hi(a, b)", OF_ARGUMENTS(wrap(product(a, b) >> type().bits()))},
                                 {"mad_hi(a, b, c)", OF_ARGUMENTS(wrap((product(a, b) >> type().bits()) + wide(c)))},
                                 {"mad_sat(a, b, c)", saturated}};
    if (type().bytes == 4) {
        const auto fits = [](Number x) { return x >= type().least() / 256 && x <= type().most() / 256; };
        checks.push_back({"mul24(a, b)", OF_ARGUMENTS(wrap(product(a, b))), 0, OF_ARGUMENTS(fits(a) && fits(b))});
        checks.push_back({"mad24(a, b, c)", OF_ARGUMENTS(wrap(product(a, b) + wide(c))), 0, checks.back().applies});
    }
    expectResults(type(), checks, threeArguments());
}

TEST_P(Integer, Bits) {
    const int bits = type().bits();
    const auto rotated = [=](uint64_t x, uint64_t count) {
        return wrap((static_cast<UnsignedWide>(x) << bits | x) << count % bits >> bits);
    };
    expectResults(type(),
                  {{"clz(a)", OF_ARGUMENTS(bits - static_cast<int>(std::bit_width(pattern(a))))},
                   {"ctz(a)", OF_ARGUMENTS(std::min(bits, std::countr_zero(pattern(a))))},
                   {"popcount(a)", OF_ARGUMENTS(std::popcount(pattern(a)))},
                   {"rotate(a, b)", OF_ARGUMENTS(rotated(pattern(a), pattern(b)))},
                   {"bitselect(a, b, c)", OF_ARGUMENTS(wrap((pattern(a) & ~pattern(c)) | (pattern(b) & pattern(c))))}},
                  threeArguments(), "-cl-std=CL3.0");
    if (bits < 64)
        expectResults(Type{.name = nullptr, .bytes = 2 * type().bytes, .isSigned = false}.integer(type().isSigned),
                      {{"upsample(a, b)", OF_ARGUMENTS(std::ldexp(a, bits) + b)}},
                      arguments({type(), type().integer(false)}, 100));
}

TEST_P(Integer, BitFields) {
    REQUIRE("cl_khr_extended_bit_ops");
    const int bits = type().bits();
    const auto reversed = [=](uint64_t x) {
        uint64_t result = 0;
        for (int bit = 0; bit < bits; ++bit)
            result = result << 1 | (x >> bit & 1);
        return wrap(result);
    };
    std::vector<Check> checks = {{"bit_reverse(a)", OF_ARGUMENTS(reversed(pattern(a)))}};
    const int start = rng().between(1, bits - 2);
    for (const auto& field : {std::pair(0, 0), {bits, 0}, {0, bits}, {start, rng().between(1, bits - start)}}) {
        const int offset = field.first;
        const UnsignedWide ones = (UnsignedWide{1} << field.second) - 1;
        const auto extracted = [=](Number x) { return UnsignedWide{pattern(x)} >> offset & ones; };
        const std::string place = fmt::format("{}, {}", offset, field.second);
        const std::string cast = fmt::format("as_{}#", type().name);
        checks.push_back({fmt::format("bitfield_insert(a, b, {})", place),
                          OF_ARGUMENTS(wrap((pattern(a) & ~(ones << offset)) | (pattern(b) & ones) << offset))});
        checks.push_back(
            {fmt::format("{}(bitfield_extract_unsigned(a, {}))", cast, place), OF_ARGUMENTS(wrap(extracted(a)))});
        checks.push_back({fmt::format("{}(bitfield_extract_signed(a, {}))", cast, place),
                          OF_ARGUMENTS(wrap(extracted(a) > ones / 2 ? extracted(a) | ~ones : extracted(a)))});
    }
    expectResults(type(), checks, arguments({type(), type()}, 200), "-cl-std=CL3.0");
}

INSTANTIATE_FOR_TYPES(Integer, integerTypes);

TEST(IntegerDot, PackedAndSaturating) {
    REQUIRE("cl_khr_integer_dot_product");
    for (const std::string signs : {"uu", "ss", "us", "su"}) {
        const Type& result = intType.integer(signs != "uu");
        const Type& left = integerTypes[0].integer(signs[0] == 's');
        const Type& right = integerTypes[0].integer(signs[1] == 's');
        const auto dot = [=](Number a, Number b, Number) {
            Number sum = 0;
            for (int shift = 0; shift < 32; shift += 8)
                sum += left.fromBits(static_cast<uint64_t>(a) >> shift) *
                       right.fromBits(static_cast<uint64_t>(b) >> shift);
            return sum;
        };
        const auto accumulated = OF_ARGUMENTS(std::clamp(dot(a, b, c) + c, result.least(), result.most()));
        const std::string vectors = fmt::format("as_{}4(a), as_{}4(b)", left.name, right.name);
        expectAtWidth(1, result,
                      {{fmt::format("dot({})", vectors), dot},
                       {fmt::format("dot_acc_sat({}, c)", vectors), accumulated},
                       {fmt::format("dot_4x8packed_{}_{}(a, b)", signs, result.name), dot},
                       {fmt::format("dot_acc_sat_4x8packed_{}_{}(a, b, c)", signs, result.name), accumulated}},
                      arguments({intType.integer(false), intType.integer(false), result}, 500), "-cl-std=CL3.0");
    }
}

} // namespace
} // namespace conformance
