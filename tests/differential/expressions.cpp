#include "scope.hpp"

namespace differential {
namespace {

/// Floats stay finite, and convert to int without overflow.
constexpr int floatLimit = 1 << 20;

Expr clamped(const Expr& value, int64_t low, int64_t high) {
    return {Op::Clamp, value.type, {value, constant(value.type, low), constant(value.type, high)}};
}

} // namespace

Type Expressions::integerType() {
    return {random_.pick({Type::Signed, Type::Unsigned}), random_.pick({8, 16, 32, 32, 32, 32, 64})};
}

Type Expressions::anyType() {
    const Type scalar = scope_.has("floats") && random_.chance(0.25) ? floatType : integerType();
    return scope_.has("vectors") && random_.chance(0.3) ? scalar.withWidth(random_.pick({2, 3, 4, 4, 8})) : scalar;
}

Dependence Expressions::part(Dependence allowed) {
    return allowed & random_.pick({0U, onGroup, onSubGroup, onGlobalId(0), onGlobalId(0), onGlobalId(1),
                                   onGlobalId(1) | onGlobalId(2), onAnything, onAnything, onAnything, onAnything,
                                   onAnything, onAnything, onAnything});
}

Expr Expressions::literal(Type type) {
    if (type.kind == Type::Float)
        return {Op::Constant, type, {}, fromFloat(static_cast<float>(random_.between(-40, 40)) / 10)};
    if (random_.chance(0.6))
        return constant(type, random_.between(0, 9));
    const uint64_t nearPower = (uint64_t{1} << random_.between(0, type.bits - 1)) + random_.between(-2, 1);
    return constant(type, static_cast<int64_t>(random_.pick({nearPower, -nearPower, random_.bits()})));
}

Expr Expressions::swizzle(Expr vector, int width) {
    int64_t components = 0;
    for (int i = 0; i < width; ++i)
        components = (components << 4) | random_.between(0, vector.type.width - 1);
    const Type type = vector.type.withWidth(width);
    return {Op::Swizzle, type, {std::move(vector)}, components};
}

Expr Expressions::coerce(Type type, Expr from) {
    if (from.type.width == 1 && type.width > 1)
        return {Op::Vector, type, {coerce(type.scalar(), std::move(from))}};
    if (from.type.width != type.width)
        from = swizzle(std::move(from), type.width);
    if (from.type.kind == Type::Float && type.kind != Type::Float)
        from = convert(intType.withWidth(type.width), binary(Op::Multiply, from, 1024));
    if (from.type.kind != Type::Float && type.kind == Type::Float)
        from = convert({Type::Signed, 16, type.width}, from);
    return convert(type, from);
}

Expr Expressions::leaf(Type type, Dependence allowed) {
    const bool wantVariable = random_.chance(0.7);
    const auto atom = scope_.pickIf(scope_.atoms, [&](const Atom& each) {
        return within(each.dependence, allowed) && each.assignable == wantVariable;
    });
    return atom && random_.chance(0.85) ? coerce(type, atom->value) : literal(type);
}

/// A sum of ids and counters with small factors, as real indices are.
Expr Expressions::affine(Type type, Dependence allowed) {
    const bool exact = type.kind == Type::Signed && type.bits >= 32;
    const auto small = [&](Dependence limit, bool varying) {
        const auto atom = scope_.pickIf(scope_.atoms, [&](const Atom& each) {
            return each.small && within(each.dependence, limit) && (!varying || each.dependence != 0);
        });
        return atom ? convert(type, atom->value) : constant(type, 1);
    };
    const auto term = [&] {
        Expr base = small(allowed, within(onGlobalId(0), allowed) && random_.chance(0.8));
        if (random_.chance(0.6))
            return base;
        const Expr factor =
            random_.chance(0.3) ? small(0, false) : constant(type, random_.pick({2, 3, 4, 8, 17, 64, -1}));
        return binary(exact ? Op::ExactMultiply : Op::Multiply, base, factor);
    };
    const Op add = exact ? Op::ExactAdd : Op::Add;
    Expr sum = term();
    for (int more = random_.pick({0, 0, 1, 1, 2}); more > 0; --more)
        sum = binary(add, sum, term());
    // Starting just short of a type's limit makes neighbouring work-items wrap apart.
    const int64_t nearLimit =
        static_cast<int64_t>(uint64_t{1} << random_.pick({7, 8, 15, 16, 31, 32})) - random_.between(1, 20);
    if (random_.chance(0.2))
        return binary(Op::Add, sum, nearLimit);
    return random_.chance(0.5) ? binary(add, sum, random_.between(-5, 5)) : sum;
}

Expr Expressions::index(int64_t size, Dependence allowed, int depth) {
    Type type = integerType();
    Expr raw = depth <= 0 || random_.chance(0.7) ? affine(type, part(allowed)) : value(type, allowed, depth - 1);
    if (random_.chance(0.15))
        raw = binary(random_.pick({Op::Divide, Op::ShiftRight, Op::Xor}), raw, random_.pick({1, 2, 3, 4}));
    if (type.bits < 32 && (int64_t{1} << type.bits) <= size) {
        const Expr widened = convert(intType, raw);
        return type.kind == Type::Signed ? binary(Op::ExactAdd, widened, size / 2) : widened;
    }
    type.bits = std::max(type.bits, 32);
    raw = convert(type, raw);
    const int64_t limit = size > 300 && random_.chance(0.5) ? random_.between(2, 300) : size;
    switch (random_.between(0, 3)) {
    case 0: return binary(Op::Remainder, convert(type.withKind(Type::Unsigned), raw), limit);
    case 1: return binary(Op::And, raw, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(limit))) - 1);
    case 2: return clamped(raw, 0, limit - 1);
    default: return clamped(binary(Op::Add, raw, std::max<int64_t>(size - random_.between(1, 40), 0)), 0, size - 1);
    }
}

/// A load whose index is out of bounds for the work-items that skip it, at either end of the array.
Expr Expressions::guardedInput(int64_t array, Dependence allowed) {
    const Type element = scope_.program.arrays[array].element;
    constexpr auto size = static_cast<int64_t>(inputSize);
    const Expr at = binary(Op::Add, affine(random_.pick({intType, uintType, longType, ulongType}), allowed),
                           random_.pick<int64_t>({0, size}) - random_.between(1, 30));
    const Expr inBounds = binary(Op::Less, convert(at.type.withKind(Type::Unsigned), at), size);
    return {Op::Choose, element, {inBounds, {Op::Element, element, {at}, array}, literal(element)}};
}

Expr Expressions::input(Type type, Dependence allowed, int depth) {
    const int64_t array = random_.pick(scope_.inputs);
    if (random_.chance(0.2))
        return coerce(type, guardedInput(array, allowed));
    const Type loaded = scope_.program.arrays[array].element.withWidth(type.width);
    return coerce(type, {Op::Element, loaded, {index(inputSize / type.width, allowed, depth)}, array});
}

Expr Expressions::element(const Region& region, Dependence allowed, int depth, bool allowVector) {
    const Array array = scope_.program.arrays[region.array];
    Type type = array.element;
    Expr at;
    if (region.use == Region::Private) {
        at = index(static_cast<int64_t>(array.size), allowed, depth);
    } else if (region.use != Region::OwnSlots) {
        const Expr anywhere =
            random_.chance(0.7) ? affine(uintType, part(allowed)) : value(uintType, allowed, depth - 1);
        const Expr place = binary(Op::Remainder, anywhere, convert(uintType, scope_.groupItems));
        at = binary(Op::ExactAdd, *region.groupStart, convert(intType, place));
    } else if (allowVector && region.slots > 1 && region.slotStride == 1 && scope_.has("vectors") &&
               random_.chance(0.4)) {
        type.width = region.slots;
        at = region.owner;
    } else if (region.slots > 1) {
        const Expr slot = random_.chance(0.7) ? constant(intType, random_.between(0, region.slots - 1))
                                              : convert(intType, index(region.slots, allowed, depth));
        at = binary(Op::ExactAdd, binary(Op::ExactMultiply, region.owner, region.ownerStride),
                    binary(Op::ExactMultiply, slot, region.slotStride));
    } else {
        at = region.owner;
    }
    return {Op::Element, type, {at}, region.array};
}

Expr Expressions::division(Type type, Dependence allowed, int depth) {
    const Op op = random_.pick({Op::Divide, Op::Remainder});
    const Expr dividend = value(type, allowed, depth);
    if (random_.chance(0.4))
        return binary(op, dividend, random_.between(1, 100));
    const Expr divisor = value(type, part(allowed), std::min(depth, 1));
    if (type.width > 1 || random_.chance(0.3))
        return binary(op, dividend, binary(Op::Max, divisor, 1));
    return {
        Op::Choose, type, {binary(Op::Less, constant(type, 0), divisor), binary(op, dividend, divisor), literal(type)}};
}

Expr Expressions::integerOperation(Type type, Dependence allowed, int depth) {
    const Op op = random_.pick({Op::Add,      Op::Add,       Op::Add,        Op::Add,    Op::Subtract, Op::Subtract,
                                Op::Multiply, Op::Multiply,  Op::Xor,        Op::Xor,    Op::Xor,      Op::And,
                                Op::Or,       Op::ShiftLeft, Op::ShiftRight, Op::Min,    Op::Max,      Op::Divide,
                                Op::Divide,   Op::Rotate,    Op::MulHi,      Op::AddSat, Op::Popcount, Op::Clz});
    if (op == Op::Divide)
        return division(type, allowed, depth);
    const Expr left = value(type, allowed, depth);
    if (op == Op::Popcount || op == Op::Clz)
        return {op, type, {left}};
    const Expr right = value(type, part(allowed), depth);
    const bool narrowShift = (op == Op::ShiftLeft || op == Op::ShiftRight) && type.bits < 32;
    return binary(op, left, narrowShift ? binary(Op::And, right, type.bits - 1) : right);
}

Expr Expressions::floatOperation(Type type, Dependence allowed, int depth) {
    const Op op = random_.pick({Op::Add, Op::Add, Op::Subtract, Op::Multiply, Op::Multiply, Op::Min, Op::Max});
    const Expr result{op, type, {value(type, allowed, depth), value(type, part(allowed), depth)}};
    return op == Op::Min || op == Op::Max ? result : clamped(result, -floatLimit, floatLimit);
}

Expr Expressions::vectorOperation(Type type, Dependence allowed, int depth) {
    if (random_.chance(0.3))
        return swizzle(value(type, allowed, depth), type.width);
    const bool select = random_.chance(0.5);
    Expr result{select ? Op::SelectLess : Op::Vector, type};
    for (int i = 0; i < (select ? 4 : type.width); ++i)
        result.operands.push_back(value(select ? type : type.scalar(), allowed, depth - 1));
    return result;
}

Expr Expressions::value(Type type, Dependence allowed, int depth) {
    if (depth <= 0)
        return leaf(type, allowed);
    const int roll = random_.between(0, 99);
    if (roll < 8)
        return leaf(type, allowed);
    if (roll < 24)
        return input(type, allowed, depth - 1);
    if (roll < 42) {
        const bool wantShared = random_.chance(0.7);
        const auto readable = [&](const Region& each) {
            return each.use != Region::Atomics && within(each.dependence, allowed);
        };
        auto region = scope_.pickIf(scope_.regions, [&](const Region& each) {
            return wantShared && readable(each) && (each.use == Region::ReadOnly || each.use == Region::Exclusive);
        });
        if (!region)
            region = scope_.pickIf(scope_.regions, readable);
        if (region)
            return coerce(type, element(*region, allowed, depth - 1, true));
    }
    if (roll < 46)
        return coerce(type, affine(integerType(), allowed));
    if (roll < 52)
        return {
            Op::Choose,
            type,
            {condition(part(allowed), depth - 1), value(type, allowed, depth - 1), value(type, allowed, depth - 1)}};
    if (roll < 58)
        return coerce(type, value(anyType(), allowed, depth - 1));
    if (roll < 72 && type.width > 1)
        return vectorOperation(type, allowed, depth - 1);
    return type.kind == Type::Float ? floatOperation(type, allowed, depth - 1)
                                    : integerOperation(type, allowed, depth - 1);
}

Expr Expressions::condition(Dependence allowed, int depth) {
    const int roll = random_.between(0, 99);
    if (roll < 15 && depth > 0)
        return {random_.pick({Op::AndThen, Op::OrElse}),
                intType,
                {condition(allowed, depth - 1), condition(part(allowed), depth - 1)}};
    const Op comparison = random_.pick({Op::Less, Op::Less, Op::Less, Op::LessEqual, Op::Equal, Op::NotEqual});
    if (roll < 50) {
        // A guard on an id, which a compiler may turn into the bounds of a loop.
        const Type type = random_.pick({intType, intType, uintType, ulongType});
        const auto atom = scope_.pickIf(scope_.atoms, [&](const Atom& each) {
            return !each.assignable && each.dependence != 0 && within(each.dependence, allowed);
        });
        const Expr tested = atom && random_.chance(0.7) ? convert(type, atom->value) : affine(type, allowed);
        const Expr bound = random_.chance(0.5) ? constant(type, random_.pick({0, 1, 2, 3, 5, 8, 13, 16, 33}))
                                               : affine(type, allowed & onGroup);
        return random_.chance(0.75) ? binary(comparison, tested, bound) : binary(comparison, bound, tested);
    }
    if (roll < 80) {
        const Expr bits = binary(Op::And, value(integerType(), allowed, depth), random_.pick({1, 2, 3, 4, 7, 16}));
        return binary(random_.pick({Op::Equal, Op::NotEqual}), bits, 0);
    }
    const Type type = anyType().scalar();
    return {Op::Less, intType, {value(type, allowed, depth), value(type, allowed, depth)}};
}

} // namespace differential
