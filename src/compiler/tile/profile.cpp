#include "compiler/tile/profile.hpp"

#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/tile/shapes.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr double unknownTrips = 32;
constexpr double tripLimit = 1024;
constexpr double rareChance = 0.001;
constexpr unsigned conditionDepth = 12;

/// How likely a condition, or one element of it, is to hold. Two words of data are seldom equal.
double chanceOf(const Value* condition, const Shapes& shapes, unsigned depth = 0) {
    const auto of = [&](const Value* operand) { return chanceOf(operand, shapes, depth + 1); };
    const Value* a = nullptr;
    const Value* b = nullptr;
    CmpPredicate predicate;
    if (depth == conditionDepth)
        return 0.5;
    if (match(condition, m_LogicalAnd(m_Value(a), m_Value(b))))
        return of(a) * of(b);
    if (match(condition, m_LogicalOr(m_Value(a), m_Value(b))))
        return 1 - (1 - of(a)) * (1 - of(b));
    if (match(condition, m_Not(m_Value(a))))
        return 1 - of(a);
    if (isa<ExtractElementInst, FreezeInst>(condition))
        return of(cast<User>(condition)->getOperand(0));
    if (!match(condition, m_ICmp(predicate, m_Value(a), m_Value(b))) || !ICmpInst::isEquality(predicate))
        return 0.5;

    double equal = 0.5;
    if (const Value* mask = nullptr; match(a, m_BitCast(m_Value(mask))) && mask->getType()->isIntOrIntVectorTy(1))
        equal = match(b, m_Zero()) ? 1 - of(mask) : of(mask);
    else if (!isa<Constant>(b) && a->getType()->getScalarSizeInBits() >= 32 && !shapes.of(condition).patterned())
        equal = rareChance;
    return predicate == CmpInst::ICMP_EQ ? equal : 1 - equal;
}

struct Edge {
    double chance = 1;
    double surprise = 0;
};

Edge edgeOf(const ControlTree::Node& from, const ControlTree::Node& to, const Shapes& shapes) {
    const auto* branch = dyn_cast<BranchInst>(from.block->getTerminator());
    if (from.loop)
        return {.chance = 0.5};
    if (!branch || branch->isUnconditional() || from.exits)
        return {};
    // What an id or an argument decides is mostly a guard, which nearly all pass.
    if (shapes.of(branch->getCondition()).patterned())
        return {.chance = count_if(from.children, [](const auto* child) { return !child->certain; }) > 1 ? 0.6 : 1};
    const double holds = chanceOf(branch->getCondition(), shapes);
    return {.chance = branch->getSuccessor(0) == to.block ? holds : 1 - holds,
            .surprise = std::min(holds, 1 - holds) / 2};
}

/// How many rounds of the original one round does, if the loop has been vectorized or unrolled.
double roundsInOne(const Loop& loop, ScalarEvolution& evolution) {
    if (!getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized"))
        return getOptionalIntLoopAttribute(&loop, roundsInOneTag).value_or(1);
    for (PHINode& counter : loop.getHeader()->phis())
        if (const auto* walk =
                counter.getType()->isIntegerTy() ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&counter)) : nullptr)
            if (const auto* step = dyn_cast<SCEVConstant>(walk->getOperand(1)))
                return step->getAPInt().abs().roundToDouble();
    return 1;
}

double tripsOf(const Loop& loop, ScalarEvolution& evolution) {
    const double exact = evolution.getSmallConstantTripCount(&loop);
    const double most = evolution.getSmallConstantMaxTripCount(&loop);
    const double perRound = roundsInOne(loop, evolution);
    if (exact > 0)
        return std::min(exact, tripLimit / perRound);
    // What a vectorized loop leaves over is little beside the long loops that it is meant for.
    if (perRound == 1 && getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized"))
        return 1;
    return std::min(most > 0 ? most : unknownTrips, unknownTrips / perRound);
}

} // namespace

Profile::Profile(const ControlTree& tree) {
    LoopAnalyses analyses(tree.function());
    // Neighbouring work-items show which conditions depend on data, rather than on ids or arguments.
    const Shapes shapes(tree, {.tile = {.width = 2}});
    DenseMap<const ControlTree::Node*, double> frequencies;

    for (const ControlTree::Node& node : tree.nodes()) {
        double arriving = 0;
        for (const ControlTree::Node* from : node.predecessors) {
            const Edge edge = edgeOf(*from, node, shapes);
            surprises_[from->block] = edge.surprise;
            arriving += frequencies.lookup(from) * edge.chance;
        }
        const Loop* level = tree.levelOf(node);
        double entering = level ? frequencies.lookup(&tree.entryOf(level->getHeader())) * trips(*level) : 1;
        double chance = 1;
        if (node.parent) {
            entering = frequencies.lookup(node.parent);
            chance = node.certain ? 1 : isRare(node) ? rareChance : std::min(1.0, arriving / std::max(entering, 1e-30));
        }
        chances_[&node] = chance;
        frequencies[&node] = entering * chance;
        if (node.loop)
            trips_[node.loop] = tripsOf(*analyses.loops.getLoopFor(node.block), analyses.evolution);
        else
            frequencies_[node.block] = frequencies[&node];
    }
}

} // namespace weft::compiler
