#include "compiler/tile/control_tree.hpp"

#include "compiler/optimize/passes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft::compiler {
using namespace llvm;
namespace {

using Node = ControlTree::Node;

Node* commonMeeting(Node* a, Node* b) {
    while (a && b && a != b) {
        Node*& earlier = a->order < b->order ? a : b;
        earlier = earlier->meeting;
    }
    return a == b ? a : nullptr;
}

/// Takes a struct apart where it is made, so that only its fields cross loops and barriers.
void unpackAtDefinition(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* field = dyn_cast<ExtractValueInst>(&instruction);
        auto* whole = field ? dyn_cast<Instruction>(field->getAggregateOperand()) : nullptr;
        if (whole && !isa<PHINode>(whole))
            field->moveAfter(whole);
    }
}

} // namespace

void normalizeControl(Function& function) {
    removeUnreachableBlocks(function);
    unpackAtDefinition(function);
    runPasses(function, "lower-switch,fix-irreducible,loop-simplify,lcssa");
    removeUnreachableBlocks(function);
}

bool isRare(const Node& node) {
    const BasicBlock* before = node.block->getSinglePredecessor();
    SmallVector<std::uint32_t, 2> weights;
    if (before && extractBranchWeights(*before->getTerminator(), weights) && weights.size() == 2) {
        const unsigned way = before->getTerminator()->getSuccessor(0) == node.block ? 0 : 1;
        if (weights[way] < weights[1 - way] / 100)
            return true;
    }
    return any_of(*node.block, [](const Instruction& instruction) {
        return isa<CallInst>(instruction) && cast<CallInst>(instruction).hasFnAttr(Attribute::Cold);
    });
}

ControlTree::ControlTree(Function& function) : function_(function), dominators_(function), loops_(dominators_) {
    const auto add = [&](BasicBlock* block, Loop* loop) {
        Node& node = nodes_.emplace_back();
        node.block = block;
        node.loop = loop;
        node.order = nodes_.size();
        return &node;
    };
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        if (loops_.isLoopHeader(block))
            loopNodes_[loops_.getLoopFor(block)] = add(block, loops_.getLoopFor(block));
        blockNodes_[block] = add(block, nullptr);
    }
    for (Node& node : reverse(nodes_))
        connect(node);
    for (Node& node : nodes_) {
        if (node.predecessors.empty())
            continue;
        node.parent = holder(dominators_[node.block]->getIDom()->getBlock(), levelOf(node));
        node.parent->children.push_back(&node);
        node.certain = node.parent->meeting == &node;
    }
}

void ControlTree::connect(Node& node) {
    SmallVector<BasicBlock*> targets;
    if (node.loop)
        node.loop->getExitBlocks(targets);
    else
        append_range(targets, successors(node.block));

    const Loop* level = levelOf(node);
    for (const auto [index, target] : enumerate(targets)) {
        const bool exits = level && !level->contains(target);
        node.exits |= exits;
        Node* next = exits || isBackEdge(node.block, target) ? nullptr : entry(target);
        if (next)
            next->predecessors.push_back(&node);
        node.meeting = index == 0 ? next : commonMeeting(node.meeting, next);
    }
}

bool ControlTree::isBackEdge(const BasicBlock* from, const BasicBlock* to) const {
    return loops_.isLoopHeader(to) && loops_.getLoopFor(to)->contains(from);
}

const Loop* ControlTree::levelOf(const Node& node) const {
    return node.loop ? node.loop->getParentLoop() : loops_.getLoopFor(node.block);
}

Node* ControlTree::entry(const BasicBlock* block) const {
    return loops_.isLoopHeader(block) ? loopNodes_.at(loops_.getLoopFor(block)) : blockNodes_.at(block);
}

Node* ControlTree::holder(const BasicBlock* block, const Loop* level) const {
    const Loop* loop = loops_.getLoopFor(block);
    if (loop == level)
        return blockNodes_.at(block);
    while (loop->getParentLoop() != level)
        loop = loop->getParentLoop();
    return loopNodes_.at(loop);
}

} // namespace weft::compiler
