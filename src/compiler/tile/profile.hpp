#pragma once

#include "compiler/tile/control_tree.hpp"

namespace weft::compiler {

/// A loop attribute: how many rounds of the source's loop one round does.
inline constexpr const char* roundsInOneTag = "weft.rounds";

/// A guess at how often one work-item runs each part of a body.
class Profile {
public:
    explicit Profile(const ControlTree& tree);

    /// How likely a work-item that enters the node's parent is to get to the node.
    [[nodiscard]] double chance(const ControlTree::Node& node) const { return chances_.lookup(&node); }
    /// The rounds of a loop, each time that it is entered.
    [[nodiscard]] double trips(const llvm::Loop& loop) const { return trips_.lookup(&loop); }
    /// How often a work-item runs a block in all.
    [[nodiscard]] double frequency(const llvm::BasicBlock& block) const { return frequencies_.lookup(&block); }
    /// How often the branch that ends a block is mispredicted, where work-items run one at a time.
    [[nodiscard]] double surprise(const llvm::BasicBlock& block) const { return surprises_.lookup(&block); }

private:
    llvm::DenseMap<const ControlTree::Node*, double> chances_;
    llvm::DenseMap<const llvm::Loop*, double> trips_;
    llvm::DenseMap<const llvm::BasicBlock*, double> frequencies_;
    llvm::DenseMap<const llvm::BasicBlock*, double> surprises_;
};

} // namespace weft::compiler
