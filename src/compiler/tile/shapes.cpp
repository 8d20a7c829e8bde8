#include "compiler/tile/shapes.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {
using namespace llvm;
namespace {

using Node = ControlTree::Node;

/// An assumption fails about once in a period, and should do so for few tiles.
constexpr unsigned tilesPerPeriod = 4;

const Value* conditionOf(const BasicBlock& block) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    return branch && branch->isConditional() ? branch->getCondition() : nullptr;
}

bool keepsRowsSteady(const Instruction& instruction) {
    return isa<CastInst, MinMaxIntrinsic, FreezeInst>(instruction) ||
           is_contained<unsigned>(
               {Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl, Instruction::ICmp},
               instruction.getOpcode()) ||
           (isa<PossiblyDisjointInst>(instruction) && cast<PossiblyDisjointInst>(instruction).isDisjoint());
}

/// Whether the instruction turns a float into an integer.
bool leavesFloats(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return instruction.getType()->isIntegerTy(32) &&
           (isa<FPToSIInst, FPToUIInst>(instruction) || (call && call->getIntrinsicID() == Intrinsic::fptosi_sat));
}

} // namespace

bool isMovable(const Instruction& instruction) {
    if (instruction.isIntDivRem())
        return true;
    if (isa<PHINode>(instruction) || !isSafeToSpeculativelyExecute(&instruction))
        return false;
    return !instruction.mayReadFromMemory() || instruction.hasMetadata(LLVMContext::MD_invariant_load);
}

bool runsPerItem(const Instruction& instruction) {
    if (isa<AtomicRMWInst, AtomicCmpXchgInst, AllocaInst>(instruction))
        return true;
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && primitiveOf(*call) == Primitive::None && !isa<IntrinsicInst>(call) &&
           (call->mayWriteToMemory() || call->isInlineAsm());
}

Shapes::Shapes(const ControlTree& tree, const Tiling& tiling) : Shapes(tree, tiling, View::Lanes) {}

Shapes Shapes::ofGroup(const ControlTree& tree) {
    return {tree, {}, View::WholeGroup};
}

Shapes::Shapes(const ControlTree& tree, const Tiling& tiling, View view) : tree_(tree), tiling_(tiling), view_(view) {
    if (tiling.speculative)
        for (const Node& node : tree.nodes())
            for (const Instruction& instruction : *node.block)
                if (isMovable(instruction) && all_of(instruction.operands(), [&](const Value* operand) {
                        return !isa<Instruction>(operand) || assumable_.contains(cast<Instruction>(operand));
                    }))
                    assumable_.insert(&instruction);
    solve();
    if (dropUselessAssumptions())
        solve();
}

void Shapes::solve() {
    shapes_.clear();
    arrivals_.clear();
    loops_.clear();
    assumed_.clear();
    testedByLane_.clear();

    const Function& function = tree_.function();
    const Tile& tile = tiling_.tile;
    if (tile.width > 1)
        shapes_[function.getArg(tile.laneAxis)] = {.kind = Shape::Linear,
                                                   .aligned = tiling_.laneStep == 1,
                                                   .stride = tiling_.laneStep,
                                                   .period = tiling_.laneExtent};
    if (tile.rows > 1)
        shapes_[function.getArg(tile.rowAxis)].byRow = true;
    if (view_ == View::WholeGroup)
        for (const unsigned id : {IdX, IdY, IdZ})
            shapes_[function.getArg(id)] = varying();

    for (bool changed = true; changed;) {
        changed = false;
        for (const Node& node : tree_.nodes())
            changed |= visit(node);
        changed &= !tree_.loops().empty();
    }
}

/// How work-items that enter `ancestor` may disagree on taking some edge out of `from`.
Axes Shapes::branchAxes(const Node& from, const Node* ancestor) const {
    Axes axes = from.loop ? divergence(*from.loop) : of(conditionOf(*from.block)).axes();
    for (const Node* node = &from; node != ancestor && node->parent; node = node->parent)
        if (!node->certain)
            axes |= divergence(*node);
    return axes;
}

bool Shapes::visit(const Node& node) {
    bool changed = false;
    const auto update = [&](auto& old, auto value) { changed |= std::exchange(old, value) != value; };

    Axes arrival = divergence(node);
    for (const Node* from : node.predecessors)
        arrival |= branchAxes(*from, node.parent);
    update(arrivals_[&node], arrival);

    if (!node.loop) {
        for (const Instruction& instruction : *node.block) {
            const auto* phi = dyn_cast<PHINode>(&instruction);
            const Shape shape = phi ? join(*phi, arrival) : transfer(instruction);
            const auto [entry, added] = shapes_.try_emplace(&instruction, shape);
            changed |= added;
            update(entry->second, shape);
        }
    }
    if (node.exits) {
        const Loop* level = tree_.levelOf(node);
        const Axes leaving = divergence(*level) | branchAxes(node, nullptr);
        update(loops_[level], leaving);
    }
    return changed;
}

bool Shapes::runsDownRows(const Instruction& access) const {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || access.isAtomic())
        return false;
    const Shape address = of(pointer);
    const Tile& tile = tiling_.tile;
    const Type* type = getLoadStoreType(&access);
    const std::int64_t bytes = type->isVectorTy() ? 0 : type->getScalarSizeInBits() / 8;
    const bool apart = !address.patterned() || std::abs(address.stride) >= bytes * tile.rows;
    if (!address.byRow || !apart || bytes == 0 || !isPowerOf2_32(tile.rows) ||
        !isPowerOf2_32(type->getScalarSizeInBits()))
        return false;
    if (!transposed_)
        transposed_ = std::make_unique<Shapes>(
            Shapes(tree_, {.tile = {.width = tile.rows, .laneAxis = tile.rowAxis}}, View::Rows));
    return transposed_->of(pointer).exact() && transposed_->of(pointer).stride == bytes;
}

Shape Shapes::varying() const {
    return {.kind = Shape::Arbitrary, .byRow = tiling_.tile.rows > 1};
}

Shape Shapes::join(const PHINode& phi, Axes divergence) {
    std::optional<Shape> joined;
    bool agree = !divergence.lanes && !isTestedByLane(phi);
    const auto include = [&](const Value* value) {
        // A value further round the loop has no shape yet.
        if (isa<UndefValue>(value) || (isa<Instruction>(value) && !shapes_.contains(value)))
            return;
        const Shape other = of(value);
        Shape& shape = joined ? *joined : joined.emplace(other);
        const std::optional<std::int64_t> usual = usualStride(shape.stride, other.stride);
        agree &= shape.stride == other.stride;
        shape = {.kind = usual ? std::max(shape.kind, other.kind) : Shape::Arbitrary,
                 .byRow = shape.byRow || other.byRow,
                 .aligned = shape.aligned && other.aligned,
                 .stride = usual.value_or(0),
                 .period = std::min(shape.period, other.period)};
    };
    // Its own earlier shape too, so that shapes only ever lose precision and the iteration ends.
    include(&phi);
    for_each(phi.incoming_values(), include);

    Shape shape = joined.value_or(Shape{});
    // Code for edges picks an index by branches, and away from the edges all lanes keep the stride.
    const bool tested = !agree && shape.patterned() && shape.stride != 0 && phi.getType()->isIntegerTy(32);
    if (tested) {
        testedByLane_.insert(&phi);
        shape = {.kind = Shape::Likely, .byRow = shape.byRow, .stride = shape.stride, .period = shape.period};
    } else if (!agree || !shape.patterned()) {
        testedByLane_.erase(&phi);
        shape = {.kind = Shape::Arbitrary, .byRow = shape.byRow};
    }
    shape.byRow |= divergence.rows;
    shape.steadyRows = !shape.byRow;
    return shape;
}

std::optional<Shape> Shapes::ofPrimitive(const Instruction& instruction) const {
    const Primitive primitive = primitiveOf(instruction);
    if (view_ != View::Lanes && (primitive == Primitive::Slot || isSubGroupOperation(instruction)))
        return varying();
    const unsigned width = tiling_.tile.width;
    const Shape lane =
        width > 1 ? Shape{.kind = Shape::Linear, .aligned = true, .stride = 1, .period = width} : Shape{};
    switch (primitive) {
    case Primitive::Lane: return lane;
    case Primitive::Slot: {
        Shape slot = lane;
        slot.byRow = tiling_.tile.rows > 1;
        slot.steadyRows = false;
        return slot;
    }
    case Primitive::Ballot: return Shape{};
    case Primitive::Shuffle:
        return of(instruction.getOperand(0)).uniform() || of(instruction.getOperand(1)).uniform() ? Shape{} : varying();
    default: return std::nullopt;
    }
}

Shape Shapes::transfer(const Instruction& instruction) {
    guessed_.erase(&instruction);
    testedByLane_.erase(&instruction);
    if (runsPerItem(instruction))
        return varying();
    if (const std::optional<Shape> shape = ofPrimitive(instruction))
        return *shape;

    Axes axes;
    bool steadyRows = keepsRowsSteady(instruction);
    for (const Value* operand : instruction.operands()) {
        axes |= of(operand).axes();
        steadyRows &= of(operand).steadyRows;
    }
    Shape shape;
    if (axes.lanes && (instruction.mayReadOrWriteMemory() || view_ == View::WholeGroup)) {
        shape.kind = Shape::Arbitrary;
    } else if (axes.lanes && leavesFloats(instruction)) {
        shape.stride = strideThroughFloats(*instruction.getOperand(0), [&](const Value* v) { return of(v); });
        shape.kind = shape.stride != 0 ? Shape::Likely : Shape::Arbitrary;
        if (shape.patterned())
            testedByLane_.insert(&instruction);
    } else if (axes.lanes) {
        const Derivation derived = deriveStride(instruction, tiling_.tile.width, [&](const Value* v) { return of(v); });
        shape = derived.shape;
        if (derived.guessed)
            guessed_.insert(&instruction);
    }
    shape.byRow = axes.rows;
    shape.steadyRows = !axes.rows || steadyRows;
    if (assumable_.contains(&instruction))
        speculate(instruction, shape);
    return shape;
}

void Shapes::speculate(const Instruction& instruction, Shape& shape) {
    if (!all_of(instruction.operands(), [&](const Value* operand) { return of(operand).exact(); }))
        return;
    const Tile& tile = tiling_.tile;
    if (isGuessed(instruction) && shape.period >= tilesPerPeriod * tile.width) {
        shape.kind = shape.stride == 0 ? Shape::Same : Shape::Linear;
        assumed_.insert(&instruction);
    }
    if (isa<ICmpInst>(instruction) && shape.kind == Shape::Same && shape.byRow && shape.steadyRows &&
        tiling_.rowExtent >= tilesPerPeriod * tile.rows) {
        shape.byRow = false;
        assumed_.insert(&instruction);
    }
}

/// An assumption pays only by keeping an address regular or a branch uniform; any other could only fail.
bool Shapes::dropUselessAssumptions() {
    if (assumed_.empty())
        return false;
    SetVector<const Value*> useful;
    for (const Instruction& instruction : instructions(tree_.function())) {
        const Value* address =
            isa<AtomicRMWInst>(instruction) ? instruction.getOperand(0) : getLoadStorePointerOperand(&instruction);
        const Value* steering = instruction.isTerminator() ? conditionOf(*instruction.getParent()) : address;
        if (steering && of(steering).patterned())
            useful.insert(steering);
    }
    for (std::size_t next = 0; next < useful.size(); ++next) {
        const auto* instruction = dyn_cast<Instruction>(useful[next]);
        if (!instruction)
            continue;
        for (const Value* operand : instruction->operands()) {
            const Value* narrow = isa<GetElementPtrInst>(instruction) ? narrowIndex(*instruction, *operand) : nullptr;
            useful.insert(narrow ? narrow : operand);
        }
    }
    bool dropped = false;
    for (const Instruction* instruction : assumed_)
        if (!useful.contains(instruction))
            dropped |= assumable_.erase(instruction);
    return dropped;
}

} // namespace weft::compiler
