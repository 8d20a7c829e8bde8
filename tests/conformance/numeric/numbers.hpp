// What the numeric tests share: OpenCL's scalar types as data, and expressions evaluated on the device.
#pragma once

#include "harness/test.hpp"

#include <functional>
#include <numbers>

namespace conformance {

/// Holds every value of every OpenCL type exactly, with bits to spare beyond double.
using Number = long double;
using Numbers = std::vector<Number>;
static_assert(std::numeric_limits<Number>::digits >= 64);

constexpr Number infinity = std::numeric_limits<Number>::infinity();
constexpr Number notANumber = std::numeric_limits<Number>::quiet_NaN();
constexpr Number pi = std::numbers::pi_v<Number>;

enum class Rounding { nearestEven, towardZero, up, down };
/// Each mode's suffix in a function's name, in the order above.
constexpr std::array roundingSuffixes = {"_rte", "_rtz", "_rtp", "_rtn"};

Number roundToInteger(Number x, Rounding mode);

struct Type {
    const char* name;
    int bytes;
    bool isSigned;
    /// Of the mantissa; zero for an integer type.
    int digits = 0;
    int maxExponent = 0;

    bool isFloating() const { return digits != 0; }
    int bits() const { return 8 * bytes; }
    Number most() const;
    Number least() const;
    /// The gap between this floating type's values at `x`.
    Number ulp(Number x) const;
    /// The value of this floating type that `x` rounds to.
    Number round(Number x, Rounding mode = Rounding::nearestEven) const;
    /// The value whose bit pattern is the low part of `pattern`.
    Number fromBits(uint64_t pattern) const;
    uint64_t toBits(Number x) const;
    /// The integer type of the same size.
    const Type& integer(bool withSign) const;
    bool isSupported() const;

    /// Zeros, extremes, ties and their neighbours.
    Numbers edges() const;
    /// Any bit pattern, or a value of moderate size.
    Number random() const;
};

std::ostream& operator<<(std::ostream& stream, const Type& type);

inline constexpr std::array<Type, 8> integerTypes = {{{"char", 1, true},
                                                      {"uchar", 1, false},
                                                      {"short", 2, true},
                                                      {"ushort", 2, false},
                                                      {"int", 4, true},
                                                      {"uint", 4, false},
                                                      {"long", 8, true},
                                                      {"ulong", 8, false}}};
inline constexpr std::array<Type, 3> floatingTypes = {
    {{"half", 2, true, 11, 15}, {"float", 4, true, 24, 127}, {"double", 8, true, 53, 1023}}};
inline constexpr const Type& intType = integerTypes[4];
inline constexpr const Type& halfType = floatingTypes[0];
inline constexpr const Type& floatType = floatingTypes[1];
inline constexpr const Type& doubleType = floatingTypes[2];

std::vector<Type> allTypes();

/// A test that runs for each of several types, and is skipped for those that the device lacks.
class ForEachType : public testing::TestWithParam<Type> {
protected:
    void SetUp() override { SKIP_UNLESS(type().isSupported(), std::string("the device lacks ") + type().name); }
    static const Type& type() { return GetParam(); }
};

#define INSTANTIATE_FOR_TYPES(Suite, types)                                                                            \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(types), testing::PrintToStringParamName())

/// One argument's values.
struct Column {
    Type type;
    Numbers values;
};

/// Arguments of these types: combinations of their edges, then random values. Every width divides the row count.
std::vector<Column> arguments(const std::vector<Type>& types, size_t randomRows = 3000);

/// 2, 3, 4, 8 or 16.
int randomWidth();

/// Evaluates each expression on every row, `width` rows at a time. The arguments are a, b and c; T is the type of a;
/// and `#` stands for the width's digits, as in `convert_int#(a)`.
std::vector<Numbers> evaluate(const Type& result, const std::vector<std::string>& expressions,
                              const std::vector<Column>& columns, int width, const std::string& options = {});

/// The exact result for the arguments a, b and c.
using Reference = std::function<Number(Number, Number, Number)>;

struct Check {
    std::string expression;
    Reference reference;
    /// The error allowed; zero asks for the nearest value. A zero, infinite or NaN reference must always be matched.
    double ulps = 0;
    /// The rows for which the result is specified; by default, all.
    std::function<bool(Number, Number, Number)> applies = {};
};

/// Reports the first wrong row of each check.
void expectAtWidth(int width, const Type& result, const std::vector<Check>& checks, const std::vector<Column>& columns,
                   const std::string& options = {});
/// Checks scalars and vectors of one random width.
void expectResults(const Type& result, const std::vector<Check>& checks, const std::vector<Column>& columns,
                   const std::string& options = {});

} // namespace conformance

/// A function of the arguments a, b and c.
#define OF_ARGUMENTS(...)                                                                                              \
    [=]([[maybe_unused]] Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c) { return __VA_ARGS__; }
