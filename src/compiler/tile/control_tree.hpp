#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace weft::compiler {

/// Puts a function in the form that ControlTree needs: reducible, with two-way branches, simple loops and LCSSA.
void normalizeControl(llvm::Function& function);

/// A function's control flow as a tree. Each loop is one node among its neighbours, with a tree of its own inside;
/// among neighbours, a node's parent is its immediate dominator.
///
/// Running a node and then each of its children, in order, visits every block after all its predecessors. That is
/// how a tile runs when its work-items disagree about the way.
class ControlTree {
public:
    struct Node {
        /// For a loop, its header.
        llvm::BasicBlock* block = nullptr;
        /// Set for a loop.
        llvm::Loop* loop = nullptr;
        Node* parent = nullptr;
        llvm::SmallVector<Node*, 2> children;
        /// The neighbours that branch here, once for each edge.
        llvm::SmallVector<Node*, 2> predecessors;
        /// Whether every work-item that enters the parent gets here, in the same round of the enclosing loop.
        bool certain = false;
        /// Set if an edge from here leaves the enclosing loop.
        bool exits = false;
        unsigned order = 0;
        /// The nearest neighbour that every path from here passes, if there is one.
        Node* meeting = nullptr;
    };

    explicit ControlTree(llvm::Function& function);

    [[nodiscard]] llvm::Function& function() const { return function_; }
    [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
    /// Every node after its predecessors; a loop comes just before its header's own node.
    [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
    [[nodiscard]] const Node& root() const { return nodes_.front(); }
    /// The block's own node, even if it heads a loop.
    [[nodiscard]] const Node& nodeOf(const llvm::BasicBlock* block) const { return *blockNodes_.at(block); }
    /// The node that an edge into `block` enters, unless it is a back edge.
    [[nodiscard]] const Node& entryOf(const llvm::BasicBlock* block) const { return *entry(block); }
    [[nodiscard]] bool isBackEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;
    /// The loop whose body the node is directly in.
    [[nodiscard]] const llvm::Loop* levelOf(const Node& node) const;

private:
    [[nodiscard]] Node* entry(const llvm::BasicBlock* block) const;
    /// The node directly in `level` that holds `block`.
    [[nodiscard]] Node* holder(const llvm::BasicBlock* block, const llvm::Loop* level) const;
    void connect(Node& node);

    llvm::Function& function_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    std::deque<Node> nodes_;
    llvm::DenseMap<const llvm::BasicBlock*, Node*> blockNodes_;
    llvm::DenseMap<const llvm::Loop*, Node*> loopNodes_;
};

/// Whether the node is only for rare cases: it calls a cold function, or the branch to it says so.
bool isRare(const ControlTree::Node& node);

} // namespace weft::compiler
