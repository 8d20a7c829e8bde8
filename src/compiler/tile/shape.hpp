#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Instruction;
class Value;
template <typename>
class function_ref;
} // namespace llvm

namespace weft::compiler {

/// The directions within a tile along which work-items may disagree.
struct Axes {
    bool lanes = false;
    bool rows = false;

    explicit operator bool() const { return lanes || rows; }
    Axes operator|(Axes other) const { return {.lanes = lanes || other.lanes, .rows = rows || other.rows}; }
    Axes& operator|=(Axes other) { return *this = *this | other; }
    bool operator==(const Axes&) const = default;
};

/// How a value varies over the active work-items of a tile.
struct Shape {
    enum Kind : std::uint8_t {
        Same,      ///< In every lane.
        Linear,    ///< Lane n has the first lane's value plus n strides, wrapping as its type does.
        Likely,    ///< Usually Linear, or Same if the stride is 0. A test at run time tells.
        Arbitrary, ///< No pattern.
    };

    Kind kind = Same;
    /// Whether rows differ.
    bool byRow = false;
    /// Whether it rises or falls steadily from row to row, so that a comparison seldom differs between them.
    bool steadyRows = true;
    /// Whether the first lane's value is a multiple of the width times the stride, which is a power of two.
    bool aligned = false;
    /// In bytes, for a pointer.
    std::int64_t stride = 0;
    /// For about how many consecutive lanes the pattern lasts before it breaks, as `x % 64` does after 64.
    std::uint32_t period = UINT32_MAX;

    [[nodiscard]] bool exact() const { return kind <= Linear; }
    [[nodiscard]] bool patterned() const { return kind != Arbitrary; }
    [[nodiscard]] bool uniform() const { return kind == Same && !byRow; }
    [[nodiscard]] Axes axes() const { return {.lanes = kind != Same, .rows = byRow}; }
    bool operator==(const Shape&) const = default;
};

/// The way in which an instruction's stride follows from its operands' strides.
struct Derivation {
    Shape shape;
    /// Whether this very instruction may break the pattern, even where its operands keep it.
    bool guessed = false;
};

/// The shape of an integer or pointer computation with some operand that varies across `width` lanes.
Derivation deriveStride(const llvm::Instruction& instruction, unsigned width,
                        llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

/// The stride to expect of a choice between two. Against a fixed value, as in a clamp, the strided one usually wins;
/// against its mirror image, the rising one does.
std::optional<std::int64_t> usualStride(std::int64_t a, std::int64_t b);

/// The stride to expect once `real` is an integer again, if it is only a strided integer shifted; otherwise 0.
std::int64_t strideThroughFloats(const llvm::Value& real, llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

/// If `index`, used to address into `pointer`, merely widens a 32-bit value, and the memory is so small that no valid
/// index is near wrapping, that value. Sign-extending it then gives the right address.
const llvm::Value* narrowIndex(const llvm::Value& pointer, const llvm::Value& index);

} // namespace weft::compiler
