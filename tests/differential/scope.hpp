// What the generators of expressions and of statements share.
#pragma once

#include "program.hpp"

namespace differential {

/// The ids that a value, or the decision to run a statement, may depend on.
using Dependence = unsigned;

constexpr Dependence onLocalId(int dimension) {
    return 1U << dimension;
}
constexpr Dependence onGroupId(int dimension) {
    return 8U << dimension;
}
constexpr Dependence onGlobalId(int dimension) {
    return onLocalId(dimension) | onGroupId(dimension);
}
constexpr Dependence onGroup = onGroupId(0) | onGroupId(1) | onGroupId(2);
constexpr Dependence onSubGroup = onGroup | 64U;
constexpr Dependence onAnything = 127;

constexpr bool within(Dependence part, Dependence whole) {
    return (part & ~whole) == 0;
}

/// A variable or an id.
struct Atom {
    Expr value;
    Dependence dependence = 0;
    /// Far from overflow, so fit for plain signed arithmetic.
    bool small = false;
    bool assignable = false;
};

/// An array that kernels write. Changing a shared array's use between barriers is what keeps it free of races.
struct Region {
    enum Use {
        Private,   // each work-item has the whole array to itself
        OwnSlots,  // each work-item reads and writes its own elements
        ReadOnly,  // all read any of their group's elements
        Exclusive, // one work-item reads and writes any of its group's elements
        Atomics,   // all apply one atomic function to any of their group's elements
    };

    int64_t array;
    Use use;
    Dependence dependence = onAnything;
    /// Slot k of owner i is at i * ownerStride + k * slotStride.
    Expr owner = {};
    int slots = 1;
    int ownerStride = 1;
    int slotStride = 1;
    /// For an array that a group shares: where its part starts.
    std::optional<Expr> groupStart = {};
    Op atomic = Op::Add;
};

struct Scope {
    host::Random random;
    std::set<std::string> features = {};
    Program program = {};
    std::vector<Atom> atoms = {};
    std::vector<int64_t> inputs = {};
    std::vector<Region> regions = {};
    Expr localIndex = {};
    Expr groupItems = {};

    bool has(const std::string& feature) const { return features.contains(feature); }

    Expr declare(const std::string& name, Type type, std::optional<Scalar> argument = {}) {
        program.variables.push_back({name, type, argument});
        return {Op::Variable, type, {}, std::ssize(program.variables) - 1};
    }
    /// A variable whose name is the prefix and a number.
    Expr fresh(const std::string& prefix, Type type) {
        return declare(prefix + std::to_string(program.variables.size()), type);
    }

    /// A random one of the choices that pass, or nothing.
    template <typename T, typename Predicate>
    std::optional<T> pickIf(const std::vector<T>& choices, Predicate passes) {
        std::vector<const T*> passing;
        for (const T& choice : choices)
            if (passes(choice))
                passing.push_back(&choice);
        return passing.empty() ? std::nullopt : std::optional(*random.pick(passing));
    }
};

/// Each result depends on no more than `allowed`, and is defined whatever the variables hold.
class Expressions {
public:
    explicit Expressions(Scope& scope) : scope_(scope), random_(scope.random) {}

    Type integerType();
    Type anyType();
    /// A random part of `allowed`, often all of it.
    Dependence part(Dependence allowed);

    Expr value(Type type, Dependence allowed, int depth);
    Expr condition(Dependence allowed, int depth);
    /// From 0 to size - 1.
    Expr index(int64_t size, Dependence allowed, int depth);
    /// An element that this work-item may touch now.
    Expr element(const Region& region, Dependence allowed, int depth, bool allowVector = false);
    /// Converts between any two types.
    Expr coerce(Type type, Expr from);

private:
    Expr literal(Type type);
    Expr leaf(Type type, Dependence allowed);
    Expr affine(Type type, Dependence allowed);
    Expr input(Type type, Dependence allowed, int depth);
    Expr guardedInput(int64_t array, Dependence allowed);
    Expr division(Type type, Dependence allowed, int depth);
    Expr integerOperation(Type type, Dependence allowed, int depth);
    Expr floatOperation(Type type, Dependence allowed, int depth);
    Expr vectorOperation(Type type, Dependence allowed, int depth);
    Expr swizzle(Expr vector, int width);

    Scope& scope_;
    host::Random& random_;
};

/// Chooses the range, declares the parameters, variables and arrays, and gives them their first values.
void setUp(Scope& scope);

} // namespace differential
