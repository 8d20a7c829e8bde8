#include "interpret.hpp"

#include <cmath>

namespace differential {
namespace {

/// Holds every value of every integer type, and any sum of two.
using Wide = __int128;

Wide widen(Type type, Scalar value) {
    return type.kind == Type::Signed ? Wide{value} : Wide{static_cast<uint64_t>(value)};
}

Scalar exact(Type type, Wide value) {
    const Scalar wrapped = wrap(type, static_cast<uint64_t>(value));
    if (widen(type, wrapped) != value)
        throw Undefined("overflow");
    return wrapped;
}

template <typename Number>
std::optional<Scalar> compare(Op op, Number a, Number b) {
    switch (op) {
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    default: return std::nullopt;
    }
}

template <typename Number>
Number order(Op op, Number a, Number b, Number c) {
    if (op == Op::Clamp && b > c)
        throw Undefined("clamp to an empty range");
    return op == Op::Clamp ? std::clamp(a, b, c) : op == Op::Min ? std::min(a, b) : std::max(a, b);
}

float computeFloat(Op op, float a, float b, float c) {
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    default: return order(op, a, b, c);
    }
}

int shiftCount(Type type, Scalar count) {
    if (type.bits < 32 && (count < 0 || count >= type.bits))
        throw Undefined("a narrow shift's meaning differs between scalars and vectors");
    return static_cast<int>(count & (type.bits - 1));
}

Wide divide(Op op, Type type, Wide a, Wide b) {
    if (b == 0)
        throw Undefined("division by zero");
    exact(type, a / b);
    return op == Op::Divide ? a / b : a % b;
}

Wide computeInteger(Op op, Type type, Wide a, Wide b, Wide c) {
    const auto bits = static_cast<uint64_t>(wrap(type.withKind(Type::Unsigned), static_cast<uint64_t>(a)));
    const auto product = [&] { return static_cast<Wide>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b)); };
    const Wide span = Wide{1} << type.bits;
    const Wide lowest = type.kind == Type::Signed ? -span / 2 : 0;
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return product();
    case Op::ShiftLeft: return bits << shiftCount(type, static_cast<Scalar>(b));
    case Op::ExactAdd: return exact(type, a + b);
    case Op::ExactMultiply: return exact(type, product());
    case Op::Divide:
    case Op::Remainder: return divide(op, type, a, b);
    case Op::ShiftRight: return a >> shiftCount(type, static_cast<Scalar>(b));
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Rotate: {
        const Wide shifted = Wide{bits} << (b & (type.bits - 1));
        return shifted | (shifted >> type.bits);
    }
    case Op::MulHi: return product() >> type.bits;
    case Op::AddSat: return std::clamp(a + b, lowest, lowest + span - 1);
    case Op::Popcount: return std::popcount(bits);
    case Op::Clz: return std::countl_zero(bits) - (64 - type.bits);
    default: return order(op, a, b, c);
    }
}

} // namespace

Scalar compute(Op op, Type type, Scalar a, Scalar b, Scalar c) {
    if (type.kind == Type::Float) {
        if (const auto truth = compare(op, toFloat(a), toFloat(b)))
            return *truth;
        const float result = computeFloat(op, toFloat(a), toFloat(b), toFloat(c));
        if (!std::isfinite(result))
            throw Undefined("a float is not finite");
        return fromFloat(result);
    }
    if (const auto truth = compare(op, widen(type, a), widen(type, b)))
        return *truth;
    return wrap(type, static_cast<uint64_t>(computeInteger(op, type, widen(type, a), widen(type, b), widen(type, c))));
}

Scalar convertScalar(Type to, Type from, Scalar value) {
    if (to.kind == Type::Float)
        return fromFloat(static_cast<float>(widen(from, value)));
    return from.kind == Type::Float ? exact(to, static_cast<Wide>(toFloat(value))) : wrap(to, value);
}

Scalar inputValue(Type element, size_t index) {
    host::Random random((index * 64) + element.bits);
    if (element.kind == Type::Float)
        return fromFloat(static_cast<float>(random.between(-8000, 8000)) / 7);
    return wrap(element, random.chance(0.4) ? random.between(0, 9) : random.bits());
}

} // namespace differential
