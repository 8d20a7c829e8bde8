#pragma once

#include "compiler/tile/control_tree.hpp"
#include "compiler/tile/shape.hpp"
#include "compiler/tile/tile.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace weft::compiler {

/// Whether an instruction gives the same result wherever in a body it runs, and does no harm where it did not.
/// Divisions count, though they need a guard.
bool isMovable(const llvm::Instruction& instruction);

/// The shape of every value of a body, and where its control flow diverges, for one tiling.
class Shapes {
public:
    Shapes(const ControlTree& tree, const Tiling& tiling);
    /// Takes a whole group as the tile, so that a uniform value is one that all its work-items agree on.
    static Shapes ofGroup(const ControlTree& tree);

    [[nodiscard]] Shape of(const llvm::Value* value) const { return shapes_.lookup(value); }
    /// How work-items that enter a node's parent may disagree on whether, when and by which edge they get to it.
    [[nodiscard]] Axes divergence(const ControlTree::Node& node) const { return arrivals_.lookup(&node); }
    /// How they may disagree on when to leave a loop.
    [[nodiscard]] Axes divergence(const llvm::Loop& loop) const { return loops_.lookup(&loop); }
    /// Whether the instruction may break the pattern that its operands keep.
    [[nodiscard]] bool isGuessed(const llvm::Instruction& instruction) const { return guessed_.contains(&instruction); }
    /// Whether the guess can be tested only by looking at every lane of the result.
    [[nodiscard]] bool isTestedByLane(const llvm::Instruction& instruction) const {
        return testedByLane_.contains(&instruction);
    }
    /// The instructions whose shapes hold only if the test at the start of the tile passes, operands first.
    [[nodiscard]] llvm::ArrayRef<const llvm::Instruction*> assumptions() const { return assumed_.getArrayRef(); }

    /// Whether an access's lanes lie apart while its rows are adjacent, so that it is best done for all rows at once.
    [[nodiscard]] bool runsDownRows(const llvm::Instruction& access) const;

    [[nodiscard]] const ControlTree& tree() const { return tree_; }
    [[nodiscard]] const Tiling& tiling() const { return tiling_; }

private:
    /// What the lanes stand for.
    enum class View : std::uint8_t { Lanes, Rows, WholeGroup };

    Shapes(const ControlTree& tree, const Tiling& tiling, View view);

    void solve();
    bool visit(const ControlTree::Node& node);
    [[nodiscard]] Axes branchAxes(const ControlTree::Node& from, const ControlTree::Node* ancestor) const;
    [[nodiscard]] Shape varying() const;
    Shape join(const llvm::PHINode& phi, Axes divergence);
    [[nodiscard]] std::optional<Shape> ofPrimitive(const llvm::Instruction& instruction) const;
    Shape transfer(const llvm::Instruction& instruction);
    void speculate(const llvm::Instruction& instruction, Shape& shape);
    bool dropUselessAssumptions();

    const ControlTree& tree_;
    Tiling tiling_;
    View view_;
    llvm::DenseMap<const llvm::Value*, Shape> shapes_;
    llvm::DenseMap<const ControlTree::Node*, Axes> arrivals_;
    llvm::DenseMap<const llvm::Loop*, Axes> loops_;
    llvm::DenseSet<const llvm::Instruction*> guessed_;
    llvm::DenseSet<const llvm::Instruction*> testedByLane_;
    /// Those that can be computed at the start of the tile, less any whose assumption would gain nothing.
    llvm::DenseSet<const llvm::Instruction*> assumable_;
    llvm::SetVector<const llvm::Instruction*> assumed_;
    /// The shapes with rows taken as lanes, once needed.
    mutable std::unique_ptr<Shapes> transposed_;
};

/// Whether an instruction must run once for each work-item, even if all give it the same operands.
bool runsPerItem(const llvm::Instruction& instruction);

} // namespace weft::compiler
