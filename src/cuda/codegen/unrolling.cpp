#include "compiler/optimize/loop_analyses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace weft::cuda {
using namespace llvm;
namespace {

/// The instructions of a loop's body for which it gets all the copies asked for.
constexpr std::size_t shortBody = 50;
/// Past this many copies, loops that do not load, or that test for their end in each copy, get a few too.
constexpr std::size_t usualCopies = 8;
constexpr std::size_t fewCopies = 4;
/// Where the small constants end.
constexpr std::int64_t margin = 32;

/// An expression as it is away from the edges, where a value lies above small constants and below large ones.
class Unclamped : public SCEVRewriteVisitor<Unclamped> {
public:
    explicit Unclamped(ScalarEvolution& evolution) : SCEVRewriteVisitor(evolution) {}

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base calls it
    const SCEV* visit(const SCEV* expression) {
        const auto* bound = dyn_cast<SCEVMinMaxExpr>(expression);
        if (!bound || bound->getNumOperands() != 2)
            return SCEVRewriteVisitor::visit(expression);
        const SCEV* first = visit(bound->getOperand(0));
        const SCEV* second = visit(bound->getOperand(1));
        const auto chosen = [&](bool firstIsLess) {
            return firstIsLess == isa<SCEVSMinExpr, SCEVUMinExpr>(bound) ? first : second;
        };
        if (const auto lead = SE.computeConstantDifference(first, second))
            return chosen(lead->isNegative());
        const auto* edge = dyn_cast<SCEVConstant>(first);
        return edge ? chosen(edge->getAPInt().slt(margin)) : expression;
    }
};

/// How often a loop such as `for (i = max(x - 2, 0); i <= min(x + 2, last); ++i)` usually goes round, or else 0.
std::size_t usualTrips(const Loop& loop, ScalarEvolution& evolution) {
    const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute, SCEVConstant>(repeats) || !loop.isLoopSimplifyForm() || !loop.isSafeToClone() ||
        loop.getExitingBlock() != loop.getLoopLatch() || !loop.getExitBlock() ||
        !isa<BranchInst>(loop.getLoopLatch()->getTerminator()))
        return 0;
    // Where the counter was widened, its bounds cancel only in their own width.
    Type* word = Type::getInt32Ty(evolution.getContext());
    const auto* usual =
        dyn_cast<SCEVConstant>(evolution.getTruncateOrZeroExtend(Unclamped(evolution).visit(repeats), word));
    return usual ? usual->getAPInt().getZExtValue() + 1 : 0;
}

/// Gives the loop a twin with a constant count, to be unrolled whole, which runs when the loop has that count.
void addTwin(Loop& loop, std::size_t trips, compiler::LoopAnalyses& analyses) {
    formLCSSA(loop, analyses.dominators, &analyses.loops, &analyses.evolution);
    BasicBlock* fork = loop.getLoopPreheader();
    BasicBlock* exit = loop.getExitBlock();
    const SCEV* count = analyses.evolution.getBackedgeTakenCount(&loop);
    Value* repeats = SCEVExpander(analyses.evolution, "").expandCodeFor(count, nullptr, fork->getTerminator());

    BasicBlock* start = SplitBlock(fork, fork->getTerminator(), &analyses.dominators, &analyses.loops);
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    Loop& twin = *cloneLoopWithPreheader(start, fork, &loop, copies, "", &analyses.loops, &analyses.dominators, blocks);
    remapInstructionsInBlocks(blocks, copies);
    IRBuilder<> builder(fork->getTerminator());
    Value* usual = builder.CreateICmpEQ(repeats, ConstantInt::get(repeats->getType(), trips - 1));
    ReplaceInstWithInst(fork->getTerminator(), BranchInst::Create(blocks.front(), start, usual));
    analyses.dominators.changeImmediateDominator(exit, fork);
    for (PHINode& result : exit->phis()) {
        analyses.evolution.forgetValue(&result);
        Value* own = result.getIncomingValue(0);
        result.addIncoming(copies.count(own) ? static_cast<Value*>(copies[own]) : own, twin.getLoopLatch());
    }

    auto* counter = PHINode::Create(builder.getInt32Ty(), 2, "", twin.getHeader()->begin());
    Instruction* test = twin.getLoopLatch()->getTerminator();
    builder.SetInsertPoint(test);
    Value* next = builder.CreateNUWAdd(counter, builder.getInt32(1));
    counter->addIncoming(builder.getInt32(0), blocks.front());
    counter->addIncoming(next, twin.getLoopLatch());
    ReplaceInstWithInst(
        test, BranchInst::Create(exit, twin.getHeader(), builder.CreateICmpEQ(next, builder.getInt32(trips))));
    addStringMetadataToLoop(&twin, "llvm.loop.unroll.count", trips);
    loop.setLoopAlreadyUnrolled();
}

} // namespace

void requestUnrolling(Function& entry, unsigned mostCopies) {
    compiler::LoopAnalyses analyses(entry);
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified)
            continue;
        std::size_t size = 0;
        bool loads = false;
        bool convergent = false;
        for (const BasicBlock* block : loop->blocks()) {
            size += std::distance(block->getFirstNonPHIIt(), block->end());
            loads = loads || any_of(*block, IsaPred<LoadInst>);
            convergent = convergent || any_of(*block, [](const Instruction& instruction) {
                             return isa<CallInst>(instruction) && cast<CallInst>(instruction).isConvergent();
                         });
        }
        const std::size_t limit = loads && analyses.evolution.hasLoopInvariantBackedgeTakenCount(loop) ? mostCopies
                                  : mostCopies > usualCopies                                           ? fewCopies
                                                                                                       : 1;
        const std::size_t room = shortBody * mostCopies / size;
        // Unrolled whole, a loop loses its counter too, and all that is computed from it.
        if (const std::size_t count = analyses.evolution.getSmallConstantTripCount(loop);
            mostCopies > usualCopies && count > 1 && count <= 2 * room) {
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
            continue;
        }
        // Threads that disagree on the count would not meet in the same copy of a barrier or a shuffle.
        if (const std::size_t trips = convergent ? 0 : usualTrips(*loop, analyses.evolution);
            trips > 1 && trips <= std::min(room, limit))
            addTwin(*loop, trips, analyses);
        else if (const std::size_t copies = std::min(bit_floor(room), limit); copies > 1)
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
    }
}

} // namespace weft::cuda
