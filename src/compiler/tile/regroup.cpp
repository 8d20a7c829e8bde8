#include "compiler/tile/regroup.hpp"

#include "compiler/optimize/passes.hpp"
#include "compiler/tile/shapes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Ordering a longer chain would keep all its terms in registers at once.
constexpr std::size_t termLimit = 8;

bool isRegroupable(const Instruction& instruction) {
    return instruction.getOpcode() == Instruction::Add || instruction.getOpcode() == Instruction::Xor;
}

bool isLinkIn(const Value* value, const Instruction& chain) {
    const auto* link = dyn_cast<Instruction>(value);
    return link && link->getOpcode() == chain.getOpcode() && link->hasOneUse() &&
           link->getParent() == chain.getParent();
}

class Regrouper {
public:
    explicit Regrouper(Function& body) : tree_(body), shapes_(tree_, {.tile = {.width = 2}}) {}

    bool run() {
        for (const ControlTree::Node& node : tree_.nodes())
            if (!node.loop)
                for (Instruction& instruction : *node.block)
                    visit(instruction);
        const bool changed = !replaced_.empty();
        RecursivelyDeleteTriviallyDeadInstructions(replaced_);
        return changed;
    }

private:
    void visit(Instruction& instruction) {
        unsigned& depth = depths_[&instruction];
        if (!isa<PHINode>(instruction))
            for (const Value* operand : instruction.operands())
                depth = std::max(depth, depths_.lookup(operand) + 1);
        const bool ends = !instruction.hasOneUse() || !isLinkIn(&instruction, *instruction.user_back());
        if (isRegroupable(instruction) && ends && !shapes_.of(&instruction).patterned())
            regroup(instruction);
    }

    /// Terms with lower ranks are combined first.
    [[nodiscard]] auto rankOf(const Value* term, const Instruction& chain) const {
        const auto* source = dyn_cast<Instruction>(term);
        const Loop* loop = source ? tree_.loops().getLoopFor(source->getParent()) : nullptr;
        while (loop && !loop->contains(&chain))
            loop = loop->getParentLoop();
        const bool accumulates = isa<PHINode>(term) && is_contained(source->operands(), &chain);
        const bool varies = regrouped_.contains(term) || !shapes_.of(term).patterned();
        return std::tuple(loop ? loop->getLoopDepth() : 0, varies, accumulates, depths_.lookup(term));
    }

    void regroup(Instruction& chain) {
        SmallVector<Value*> terms;
        for (SmallVector<Value*> pending = {chain.getOperand(1), chain.getOperand(0)}; !pending.empty();) {
            Value* next = pending.pop_back_val();
            if (isLinkIn(next, chain))
                pending.append({cast<User>(next)->getOperand(1), cast<User>(next)->getOperand(0)});
            else
                terms.push_back(next);
        }
        if (terms.size() < 3 || terms.size() > termLimit)
            return;
        sort(terms, [&](const Value* a, const Value* b) { return rankOf(a, chain) < rankOf(b, chain); });

        IRBuilder<> builder(&chain);
        Value* result = terms.front();
        unsigned depth = depths_.lookup(result);
        for (Value* term : drop_begin(terms)) {
            result = builder.CreateBinOp(cast<BinaryOperator>(chain).getOpcode(), result, term);
            depth = std::max(depth, depths_.lookup(term)) + 1;
        }
        depths_[result] = depth;
        regrouped_.insert(result);
        chain.replaceAllUsesWith(result);
        replaced_.emplace_back(&chain);
    }

    ControlTree tree_;
    /// Neighbouring work-items show which values are data, rather than made of ids and arguments.
    Shapes shapes_;
    /// The longest chain of instructions that leads to each value.
    DenseMap<const Value*, unsigned> depths_;
    DenseSet<const Value*> regrouped_;
    SmallVector<WeakTrackingVH> replaced_;
};

} // namespace

void regroupTerms(Function& body) {
    normalizeControl(body);
    if (Regrouper(body).run())
        runPasses(body, "loop-mssa(licm<allowspeculation>),early-cse");
}

} // namespace weft::compiler
