#include "compiler/tile/cost.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/widener.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>
#include <numeric>

namespace weft::compiler {
using namespace llvm;
namespace {

using Node = ControlTree::Node;

// In cycles of throughput, as on recent x86 cores. Only their ratios matter.
constexpr double scalarCycles = 0.3;
constexpr double vectorCycles = 0.45;
/// Integer sums and logic run on all the vector units, and most other operations on half of them.
constexpr double simpleVectorCycles = 0.3;
constexpr double divideCycles = 4;
constexpr double loadCycles = 0.4;
constexpr double storeCycles = 0.8;
constexpr double gatherLaneCycles = 1.8;
constexpr double scatterLaneCycles = 1.8;
constexpr double serialLaneCycles = 6;
constexpr double mispredictCycles = 10;
constexpr double generalRegisters = 11;
constexpr std::int64_t cacheWayBytes = 4096;
/// About this many instructions can wait for their operands while later tiles' go ahead.
constexpr double schedulerWindow = 36;
/// A chain round a loop takes longer than its latencies add up to, as other instructions get in its way.
constexpr double recurrenceSlack = 1.35;

bool isDivision(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return instruction.getOpcode() == Instruction::FDiv || (call && call->getIntrinsicID() == Intrinsic::sqrt) ||
           (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

bool fitsWord(const Value* factor) {
    using namespace PatternMatch;
    const APInt* constant = nullptr;
    if (match(factor, m_CombineOr(m_APInt(constant), m_And(m_Value(), m_APInt(constant)))))
        return constant->isIntN(32);
    return isa<ZExtInst, SExtInst>(factor) ||
           (match(factor, m_LShr(m_Value(), m_APInt(constant))) && constant->uge(32));
}

/// Before AVX-512, a vector is rotated by two shifts and an or.
bool rotatesByShifts(const Instruction& instruction, unsigned lanes, const Machine& machine) {
    return !machine.maskRegisters && (lanes > 1 || instruction.getType()->isVectorTy()) &&
           PatternMatch::match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::fshl>());
}

double latencyOf(const Instruction& instruction, const Shapes& shapes, const Machine& machine) {
    if (rotatesByShifts(instruction, shapes.tiling().tile.width, machine))
        return 2;
    if (isa<PHINode, BitCastInst, FreezeInst>(instruction))
        return 0;
    if (isDivision(instruction))
        return 12;
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        return shapes.of(load->getPointerOperand()).patterned() ? 7 : 52;
    return isa<FPMathOperator, FPToSIInst, SIToFPInst>(instruction) && !isa<SelectInst>(instruction) ? 3.7
           : instruction.getOpcode() == Instruction::Mul                                             ? 3
                                                                                                     : 1;
}

class Estimator {
public:
    Estimator(const Shapes& shapes, const Profile& profile, const Machine& machine)
        : shapes_(shapes), tree_(shapes.tree()), profile_(profile), machine_(machine), tile_(shapes.tiling().tile) {}

    Cost run(CostObserver observer) {
        observer_ = observer;
        DenseMap<const Loop*, SmallVector<const Node*>> levels;
        for (const Node& node : tree_.nodes())
            levels[tree_.levelOf(node)].push_back(&node);
        // A tile also pays for the loop around it.
        const double cycles = cyclesOf(nullptr, levels, shapes_.tiling().partial) + 1 + shapes_.assumptions().size();
        return {.cyclesPerItem = cycles / tile_.items(), .size = size_};
    }

private:
    [[nodiscard]] double copiesOf(const Value& value) const { return shapes_.of(&value).byRow ? tile_.rows : 1; }

    [[nodiscard]] double registersFor(Type* type, unsigned lanes) const {
        const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
        return std::ceil((bits <= 1 ? 32.0 : bits) * componentsOf(type) * lanes / (machine_.vectorBytes * 8));
    }

    /// The vector registers that hold a value.
    [[nodiscard]] double registersOf(const Value& value) const {
        Type* type = value.getType();
        if (type->isVoidTy() || type->isPointerTy() || (type->isIntegerTy(1) && machine_.maskRegisters))
            return 0;
        // A floatN that is being put together or taken apart is counted as its components.
        if (isa<InsertElementInst>(value))
            type = type->getScalarType();
        if (!shapes_.of(&value).patterned())
            return registersFor(type, tile_.width) * copiesOf(value);
        // Scalar code crowds the general registers as lanes do the vector ones.
        if (type->isIntegerTy())
            return tile_.width == 1 ? copiesOf(value) * machine_.vectorRegisters / generalRegisters : 0;
        return registersFor(type, 1) * copiesOf(value);
    }

    /// How much longer an access takes because its lanes lie far apart, each in a cache line of its own.
    [[nodiscard]] double cachePressure(const Instruction& access, const Shape& address) const {
        if (!address.patterned())
            return 1;
        // A wide tile soon has more lines than the cache keeps.
        const double lines = getLoadStoreAddressSpace(&access) == GlobalSpace && tile_.width > 16 ? 1.25 : 1;
        if (isa<LoadInst>(access) || !tree_.loops().getLoopFor(access.getParent()))
            return lines;
        // Lines that are a round number of bytes apart compete for the same few places in it.
        const double share = static_cast<double>(std::gcd(address.stride, cacheWayBytes)) / cacheWayBytes;
        return lines * std::max(1.0, 0.5 * tile_.width * share);
    }

    [[nodiscard]] double accessCycles(const Instruction& access, bool masked) const {
        const Shape address = shapes_.of(getLoadStorePointerOperand(&access));
        Type* type = getLoadStoreType(&access);
        const bool loads = isa<LoadInst>(access);
        const bool global = getLoadStoreAddressSpace(&access) == GlobalSpace;
        const double each = loads ? loadCycles : storeCycles;
        if (shapes_.of(&access).kind == Shape::Same)
            return each * registersFor(type, 1);
        const double test = address.kind == Shape::Likely ? 2 : 0;
        if (loads && address.patterned() && address.stride == 0)
            return each + test;

        const std::optional<Span> span = Span::of(access, shapes_);
        const bool cheapMasks = loads || machine_.maskRegisters || !global;
        if (span && (span->dense() || cheapMasks)) {
            // What a loop reads from a buffer seldom comes from the nearest cache.
            const double distance = global && tree_.loops().getLoopFor(access.getParent()) ? 2.5 : 1;
            const double masking = !masked ? 1 : cheapMasks ? 1.5 : 4;
            const double shuffles =
                span->inOrder() ? 0 : std::max(registersFor(span->type(), 1), registersFor(type, tile_.width));
            return test + registersFor(span->type(), 1) * each * distance * masking + shuffles;
        }
        const bool constantDistances = address.exact() && !masked;
        double lane = constantDistances ? each + vectorCycles : loads ? gatherLaneCycles : scatterLaneCycles;
        if (masked && !loads && !machine_.fastScatter)
            lane *= 2;
        if (!masked && shapes_.runsDownRows(access))
            lane = lane / std::min(tile_.rows, 4U) + vectorCycles / machine_.lanes();
        return tile_.width * cachePressure(access, address) * lane * registersFor(type, 1);
    }

    [[nodiscard]] double cyclesOf(const Instruction& instruction, bool masked) const {
        const Shape shape = shapes_.of(&instruction);
        if (isa<LoadInst, StoreInst>(instruction))
            return accessCycles(instruction, masked);
        if (isa<BitCastInst, FreezeInst, ExtractValueInst, ReturnInst, GetElementPtrInst>(instruction))
            return 0;
        if (isa<PHINode>(instruction)) {
            const bool blends = static_cast<bool>(shapes_.divergence(tree_.nodeOf(instruction.getParent())));
            return blends ? vectorCycles * registersFor(instruction.getType(), tile_.width) : 0;
        }
        if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
            if (branch->isUnconditional())
                return 0;
            return shape.uniform()
                       ? 0.5 + profile_.surprise(*branch->getParent()) * 2 * mispredictCycles
                       : 1 + 3 * vectorCycles * registersFor(branch->getCondition()->getType(), tile_.width);
        }
        if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
            if (isCombinable(*update) && shapes_.of(update->getPointerOperand()).kind == Shape::Same)
                return serialLaneCycles + registersFor(instruction.getType(), tile_.width);
        const bool calls =
            isa<CallInst>(instruction) && primitiveOf(instruction) == Primitive::None &&
            (!isa<IntrinsicInst>(instruction) ||
             (instruction.mayReadFromMemory() && !cast<IntrinsicInst>(instruction).isAssumeLikeIntrinsic()));
        if (runsPerItem(instruction) || calls || isa<MemIntrinsic>(instruction))
            return tile_.width == 1 || shape.kind == Shape::Same ? serialLaneCycles
                                                                 : (serialLaneCycles + 2) * tile_.width + 10;
        return arithmeticCycles(instruction, shape);
    }

    [[nodiscard]] double arithmeticCycles(const Instruction& instruction, const Shape& shape) const {
        const unsigned lanes = shape.patterned() ? 1 : tile_.width;
        Type* source = instruction.getNumOperands() > 0 ? instruction.getOperand(0)->getType() : instruction.getType();
        const double registers = std::max(registersFor(instruction.getType(), lanes),
                                          isa<CastInst, CmpInst>(instruction) ? registersFor(source, lanes) : 0);
        if (isDivision(instruction))
            return divideCycles * registers * (instruction.isIntDivRem() && lanes > 1 ? 3 : 1);
        if (shape.patterned() && instruction.getType()->isIntegerTy())
            return scalarCycles * (shape.kind == Shape::Likely ? 3 : 1) * (instruction.isIntDivRem() ? 4 : 1);
        if (isa<ShuffleVectorInst>(instruction) && lanes > 1)
            return 2 * vectorCycles * registers;
        if (picksAtRunTime(instruction) && lanes > 1)
            return 2.0 * lanes;
        if (isa<ExtractElementInst, InsertElementInst>(instruction) && lanes > 1)
            return vectorCycles * registersFor(Type::getInt32Ty(source->getContext()), lanes) * 2.5;
        if (rotatesByShifts(instruction, lanes, machine_))
            return 3 * simpleVectorCycles * registers;
        if (instruction.isBitwiseLogicOp() ||
            is_contained({Instruction::Add, Instruction::Sub}, instruction.getOpcode()))
            return simpleVectorCycles * registers;
        const bool long64 = instruction.getType()->getScalarSizeInBits() == 64 && !machine_.maskRegisters &&
                            instruction.getOpcode() == Instruction::Mul &&
                            !all_of(instruction.operand_values(), fitsWord);
        // No vector unit has the upper half of a 64-bit product, which a division by a constant needs.
        if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() == 64)
            return 3.0 * lanes;
        return vectorCycles * registers * (instruction.isIntDivRem() || long64 ? 6 : 1);
    }

    /// What one pass through the blocks of a loop, or of the whole body, amounts to.
    struct Pass {
        double work = 0;
        double inner = 0;
        double longestChain = 0;
        double recurrence = 0;
    };

    double cyclesOf(const Loop* level, const DenseMap<const Loop*, SmallVector<const Node*>>& levels, bool masked,
                    double rounds = 1) {
        Pass pass;
        SmallVector<const Instruction*> order;
        DenseMap<const Node*, std::pair<double, bool>> reach;
        for (const Node* node : levels.at(level)) {
            auto [share, divergent] = node->parent ? reach.at(node->parent) : std::pair(1.0, masked);
            if (node->parent && !node->certain) {
                divergent |= static_cast<bool>(shapes_.divergence(*node));
                share *= likelihood(*node);
            }
            reach[node] = {share, divergent};
            if (node->loop) {
                // A tile goes round until its slowest work-item is done.
                const bool ragged = static_cast<bool>(shapes_.divergence(*node->loop));
                const double trips = profile_.trips(*node->loop) * (ragged ? std::pow(tile_.items(), 0.12) : 1);
                pass.inner +=
                    share * (trips * cyclesOf(node->loop, levels, divergent || ragged, rounds * share * trips) +
                             mispredictCycles);
                continue;
            }
            for (const Instruction& instruction : *node->block) {
                const double cycles = cyclesOf(instruction, divergent) * copiesOf(instruction);
                pass.work += share * cycles;
                if (observer_)
                    observer_(instruction, rounds * share * cycles, divergent);
                size_ += cycles / vectorCycles;
                if (share > 0.1)
                    order.push_back(&instruction);
            }
        }
        measureChains(order, level, pass);

        const double live = mostLiveRegisters(order, level);
        const double spilled = std::max(0.0, live - machine_.vectorRegisters);
        // What a loop carries round is stored and reloaded in every round once it is spilled.
        const double work = pass.work * (1 + 0.35 * spilled / std::max(live, 1.0)) + spilled * (level ? 1.4 : 0.4);
        const double operations = pass.work / vectorCycles;
        const double exposed = pass.longestChain * operations / (operations + schedulerWindow);
        const double stall = std::max(recurrenceSlack * pass.recurrence + (spilled > 0 ? 2 : 0), exposed);
        // Neither bound is ever quite reached while the other is near.
        return pass.inner + std::cbrt(work * work * work + stall * stall * stall);
    }

    /// Where work-items decide for themselves, a tile runs a node if any of them does.
    [[nodiscard]] double likelihood(const Node& node) const {
        const double chance = profile_.chance(node);
        return shapes_.divergence(node) ? 1 - std::pow(1 - chance, tile_.items()) : chance;
    }

    void measureChains(ArrayRef<const Instruction*> order, const Loop* level, Pass& pass) const {
        // How long after the pass begins each value is ready, and how long after the last pass's results.
        DenseMap<const Value*, double> ready;
        DenseMap<const Value*, double> carried;
        for (const Instruction* instruction : order) {
            if (level && isa<PHINode>(instruction) && instruction->getParent() == level->getHeader()) {
                const Value* next = cast<PHINode>(instruction)->getIncomingValueForBlock(level->getLoopLatch());
                const auto* step = dyn_cast<Instruction>(next);
                const bool counts = step && is_contained(step->operands(), instruction) &&
                                    (isa<GetElementPtrInst>(step) || step->getOpcode() == Instruction::Add);
                if (!counts)
                    carried[instruction] = 0;
                continue;
            }
            double start = 0;
            std::optional<double> sinceLastPass;
            for (const Value* operand : instruction->operands()) {
                start = std::max(start, ready.lookup(operand));
                if (carried.contains(operand))
                    sinceLastPass = std::max(sinceLastPass.value_or(0), carried.at(operand));
            }
            pass.longestChain =
                std::max(pass.longestChain, ready[instruction] = start + latencyOf(*instruction, shapes_, machine_));
            if (sinceLastPass)
                carried[instruction] = *sinceLastPass + latencyOf(*instruction, shapes_, machine_);
        }
        if (level)
            for (const PHINode& phi : level->getHeader()->phis())
                pass.recurrence =
                    std::max(pass.recurrence, carried.lookup(phi.getIncomingValueForBlock(level->getLoopLatch())));
    }

    [[nodiscard]] double mostLiveRegisters(ArrayRef<const Instruction*> order, const Loop* level) const {
        DenseSet<const Value*> live;
        double registers = 0;
        double outside = 0;
        const auto use = [&](const Value* value) {
            const auto* source = dyn_cast<Instruction>(value);
            if (source && live.insert(value).second)
                (level && !level->contains(source) ? outside : registers) += registersOf(*value);
        };
        if (level)
            for (const PHINode& phi : level->getHeader()->phis())
                use(phi.getIncomingValueForBlock(level->getLoopLatch()));
        double most = registers;
        for (const Instruction* instruction : reverse(order)) {
            if (live.erase(instruction))
                registers -= registersOf(*instruction);
            if (!level || !isa<PHINode>(instruction) || instruction->getParent() != level->getHeader())
                for_each(instruction->operands(), use);
            // The rows of a value that all lanes share are made one at a time, just before they are used.
            const double transient = tile_.width > 1 && any_of(instruction->operands(),
                                                               [&](const Value* operand) {
                                                                   return shapes_.of(operand).kind == Shape::Same &&
                                                                          registersOf(*operand) > 1;
                                                               })
                                         ? tile_.rows - 1
                                         : 0;
            most = std::max(most, registers - transient);
        }
        // What the loop only reads can come straight from the stack.
        return most + std::min(outside, most) / 4 + (level ? registersForLeaving(*level) : 0);
    }

    /// A divergent loop keeps a mask, and the results of the lanes that have left.
    [[nodiscard]] double registersForLeaving(const Loop& loop) const {
        if (!shapes_.divergence(loop))
            return 0;
        double registers = machine_.maskRegisters ? 0 : std::ceil(1.0 * tile_.items() / machine_.lanes());
        SmallVector<BasicBlock*> exits;
        loop.getUniqueExitBlocks(exits);
        for (const BasicBlock* exit : exits)
            for (const PHINode& result : exit->phis())
                registers += registersOf(result) / 2;
        return registers;
    }

    const Shapes& shapes_;
    const ControlTree& tree_;
    const Profile& profile_;
    const Machine& machine_;
    Tile tile_;
    double size_ = 0;
    CostObserver observer_;
};

} // namespace

Cost estimateCost(const Shapes& shapes, const Profile& profile, const Machine& machine, CostObserver observer) {
    return Estimator(shapes, profile, machine).run(observer);
}

} // namespace weft::compiler
