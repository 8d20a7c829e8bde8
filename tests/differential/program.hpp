// The tree of a generated kernel. The generator builds it, the printer and the interpreter each give it meaning.
#pragma once

#include "host/kernel.hpp"
#include "host/random.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace differential {

struct Type {
    enum Kind { Signed, Unsigned, Float };
    static constexpr int maxWidth = 8;

    Kind kind = Signed;
    int bits = 32;
    int width = 1;

    bool operator==(const Type&) const = default;
    Type withKind(Kind other) const { return {other, bits, width}; }
    Type withWidth(int other) const { return {kind, bits, other}; }
    Type scalar() const { return withWidth(1); }
    std::string name() const;
};

constexpr Type intType{Type::Signed, 32};
constexpr Type uintType{Type::Unsigned, 32};
constexpr Type longType{Type::Signed, 64};
constexpr Type ulongType{Type::Unsigned, 64};
constexpr Type floatType{Type::Float, 32};

/// One component: an integer, extended as its type says, or the bits of a float.
using Scalar = int64_t;

inline Scalar fromFloat(float value) {
    return std::bit_cast<uint32_t>(value);
}

inline float toFloat(Scalar value) {
    return std::bit_cast<float>(static_cast<uint32_t>(value));
}

/// Reduces an integer to the range of a type.
inline Scalar wrap(Type type, uint64_t value) {
    const int unused = 64 - type.bits;
    value <<= unused;
    return type.kind == Type::Signed ? static_cast<Scalar>(value) >> unused : static_cast<Scalar>(value >> unused);
}

enum class Op {
    Constant,   // number
    Variable,   // number
    Element,    // array number; index. A vector's index counts vectors.
    Id,         // an IdFunction's number; dimension
    Assign,     // target, value
    Atomic,     // the number of the Op that combines; element, value
    Convert,    // value
    Vector,     // one operand for all components, or one for each
    Swizzle,    // value; number holds four bits for each component
    Choose,     // condition, value, value
    SelectLess, // a, b, value where a < b, value elsewhere
    AndThen,
    OrElse,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    // These wrap.
    Add,
    Subtract,
    Multiply,
    ShiftLeft,
    // These are plain signed arithmetic, which the compiler may assume not to overflow.
    ExactAdd,
    ExactMultiply,
    Divide,
    Remainder,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
    Clamp,
    Rotate,
    MulHi,
    AddSat,
    Popcount,
    Clz,
};

enum class IdFunction {
    GlobalId,
    GlobalSize,
    GlobalOffset,
    LocalId,
    LocalSize,
    GroupId,
    NumGroups,
    GlobalLinearId,
    LocalLinearId,
    SubGroupId,
    SubGroupLocalId,
    SubGroupSize,
};

enum class Collective { ReduceAdd, ReduceMin, ReduceMax, InclusiveAdd, ExclusiveAdd, Broadcast, Any, All };

struct Expr {
    Op op = Op::Constant;
    Type type = {};
    std::vector<Expr> operands = {};
    int64_t number = 0;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum Kind {
        Evaluate, // expression
        If,       // condition; two blocks
        For,      // start, condition, step; one block
        DoWhile,  // condition; one block
        Switch,   // selector; a block for each case from 0, the last being the default
        Break,
        Continue,
        Return,
        Label, // number
        Goto,  // number
        Barrier,
        SubGroupCall, // a Collective's number; target, value, and the lane of a broadcast
    };

    Kind kind = Evaluate;
    std::vector<Expr> expressions = {};
    std::vector<Block> blocks = {};
    int64_t number = 0;
};

struct Variable {
    std::string name;
    Type type;
    /// A kernel parameter's value. Other variables start at zero.
    std::optional<Scalar> argument = {};
};

struct Array {
    /// Input is read-only and holds inputValue(). Global memory starts at zero, and is the kernel's result.
    enum Space { Input, Global, Local, LocalParameter, Private };

    std::string name;
    Space space;
    Type element;
    size_t size;
};

/// Any 16-bit index is valid, and an input fills whole pages.
constexpr size_t inputSize = 65536;
Scalar inputValue(Type element, size_t index);

struct Program {
    std::vector<Variable> variables;
    std::vector<Array> arrays;
    Block body;
    host::Range range;
    bool usesSubGroups = false;
};

inline Expr constant(Type type, int64_t value) {
    return {
        Op::Constant, type, {}, type.kind == Type::Float ? fromFloat(static_cast<float>(value)) : wrap(type, value)};
}

inline Expr convert(Type type, Expr value) {
    return value.type == type ? value : Expr{Op::Convert, type, {std::move(value)}};
}

/// An operation on two values of one type.
inline Expr binary(Op op, Expr left, Expr right) {
    const Type type = op >= Op::AndThen && op <= Op::NotEqual ? intType : left.type;
    return {op, type, {std::move(left), std::move(right)}};
}

inline Expr binary(Op op, const Expr& left, int64_t right) {
    return binary(op, left, constant(left.type, right));
}

inline Expr id(IdFunction function, int dimension = 0) {
    return {Op::Id,
            function >= IdFunction::SubGroupId ? uintType : ulongType,
            {constant(intType, dimension)},
            static_cast<int64_t>(function)};
}

inline Statement assign(Expr target, Expr value) {
    return {Statement::Evaluate, {binary(Op::Assign, std::move(target), std::move(value))}};
}

inline Statement when(Expr condition, Block body) {
    return {Statement::If, {std::move(condition)}, {std::move(body), {}}};
}

/// The OpenCL C source.
std::string print(const Program& program);

} // namespace differential
