#include "numeric/numbers.hpp"

namespace conformance {

Number roundToInteger(Number x, Rounding mode) {
    switch (mode) {
    case Rounding::towardZero: return std::trunc(x);
    case Rounding::up: return std::ceil(x);
    case Rounding::down: return std::floor(x);
    default: return std::rint(x);
    }
}

Number Type::most() const {
    return isFloating() ? std::ldexp(2 - std::ldexp(1.0L, 1 - digits), maxExponent)
                        : std::ldexp(1.0L, bits() - isSigned) - 1;
}

Number Type::least() const {
    return isFloating() ? -most() : isSigned ? -most() - 1 : 0;
}

Number Type::ulp(Number x) const {
    return std::ldexp(1.0L, std::max(std::ilogb(x), 1 - maxExponent) - (digits - 1));
}

Number Type::round(Number x, Rounding mode) const {
    if (!std::isfinite(x))
        return x;
    const Number rounded = roundToInteger(x / ulp(x), mode) * ulp(x);
    if (std::fabs(rounded) <= most())
        return rounded;
    const bool outward = mode == Rounding::nearestEven || mode == (x > 0 ? Rounding::up : Rounding::down);
    return std::copysign(outward ? infinity : most(), x);
}

Number Type::fromBits(uint64_t pattern) const {
    const uint64_t raised = pattern << (64 - bits());
    if (!isFloating())
        return isSigned ? static_cast<Number>(static_cast<int64_t>(raised) >> (64 - bits()))
                        : static_cast<Number>(raised >> (64 - bits()));
    const uint64_t unit = uint64_t{1} << (digits - 1);
    const uint64_t fraction = pattern & (unit - 1);
    const auto field = static_cast<int>(raised << 1 >> (64 - bits() + digits));
    const Number special = fraction != 0 ? notANumber : infinity;
    const Number finite =
        std::ldexp(static_cast<Number>(field == 0 ? 2 * fraction : unit + fraction), field - maxExponent - digits + 1);
    return std::copysign(field > 2 * maxExponent ? special : finite, raised >> 63 ? -1.0L : 1.0L);
}

uint64_t Type::toBits(Number x) const {
    if (!isFloating())
        return x < 0 ? static_cast<int64_t>(x) : static_cast<uint64_t>(x);
    const uint64_t sign = uint64_t{std::signbit(x)} << (bits() - 1);
    if (!std::isfinite(x))
        return sign | static_cast<uint64_t>(2 * maxExponent + 1) << (digits - 1) |
               uint64_t{std::isnan(x)} << (digits - 2);
    const uint64_t binade = std::ilogb(ulp(x) / ulp(0));
    return sign | ((binade << (digits - 1)) + static_cast<uint64_t>(std::fabs(x) / ulp(x)));
}

const Type& Type::integer(bool withSign) const {
    return *std::ranges::find_if(integerTypes,
                                 [&](const Type& type) { return type.bytes == bytes && type.isSigned == withSign; });
}

bool Type::isSupported() const {
    return !isFloating() || bytes == 4 || device().supports(bytes == 2 ? "cl_khr_fp16" : "cl_khr_fp64");
}

Numbers Type::edges() const {
    Numbers values;
    if (!isFloating()) {
        for (const int power : {0, 1, 7, 8, 15, 16, 24, 31, 32, 53, 63})
            for (const uint64_t pattern :
                 {uint64_t{1} << power, (uint64_t{1} << power) - 1, (uint64_t{1} << power) + 1})
                if (power < bits())
                    values.insert(values.end(), {fromBits(pattern), fromBits(-pattern)});
        std::ranges::sort(values);
        values.erase(std::ranges::unique(values).begin(), values.end());
        return values;
    }
    const Number normal = std::ldexp(1.0L, 1 - maxExponent);
    for (const Number value : {0.0L,
                               ulp(0),
                               normal - ulp(0),
                               normal,
                               0.5L - ulp(0.25L),
                               0.5L,
                               1 - ulp(0.5L),
                               1.0L,
                               1 + ulp(1),
                               1.5L,
                               2.0L,
                               2.5L,
                               3.0L,
                               pi,
                               127.5L,
                               256.0L,
                               65520.0L,
                               1 / ulp(1) + 1,
                               0x1p31L,
                               3e9L,
                               0x1p32L,
                               0x1p63L,
                               0x1p64L,
                               1e60L,
                               most(),
                               infinity,
                               notANumber})
        values.insert(values.end(), {round(value), -round(value)});
    return values;
}

Number Type::random() const {
    if (!isFloating())
        return fromBits(static_cast<int64_t>(rng().bits()) >> (rng().chance(0.5) ? 0 : rng().between(0, 63)));
    const Number unit = std::ldexp(static_cast<Number>(static_cast<int64_t>(rng().bits())), -63);
    switch (rng().between(0, 5)) {
    case 0: return round(unit * 1.1L);
    case 1: return round(unit * 7);
    case 2: return round(unit * maxExponent * rng().pick({0.25L, 1.25L})); // Where exponentials overflow.
    case 3: return round(std::ldexp(unit, rng().between(-digits, digits + 12)));
    case 4: return round(std::rint(std::ldexp(unit, rng().between(1, digits))) * rng().pick({0.5L, pi / 2}));
    default: return fromBits(rng().bits());
    }
}

std::ostream& operator<<(std::ostream& stream, const Type& type) {
    return stream << type.name;
}

std::vector<Type> allTypes() {
    std::vector<Type> types(integerTypes.begin(), integerTypes.end());
    types.insert(types.end(), floatingTypes.begin(), floatingTypes.end());
    return types;
}

std::vector<Column> arguments(const std::vector<Type>& types, size_t randomRows) {
    constexpr size_t multipleOfEveryWidth = 48;
    size_t edgeRows = 1;
    std::vector<Column> columns;
    for (const Type& type : types) {
        columns.push_back({type, {}});
        if (columns.size() <= 2)
            edgeRows *= type.edges().size();
    }
    const size_t rows = ((edgeRows + randomRows) / multipleOfEveryWidth + 1) * multipleOfEveryWidth;

    // The first two arguments take every pair of edges; a third takes any.
    size_t period = 1;
    for (Column& column : columns) {
        const Numbers edges = column.type.edges();
        for (size_t row = 0; row < edgeRows; ++row)
            column.values.push_back(period < edgeRows ? edges[row / period % edges.size()] : rng().pick(edges));
        while (column.values.size() < rows)
            column.values.push_back(column.type.random());
        period *= edges.size();
    }
    return columns;
}

int randomWidth() {
    return rng().pick({2, 3, 4, 8, 16});
}

} // namespace conformance
