#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace weft::compiler {
using namespace llvm;
namespace {

// Budgets, in instructions after unrolling.
constexpr std::size_t shortLoopBudget = 320;
constexpr std::size_t gpuLoopBudget = 800;
constexpr std::size_t requestedBudget = 2'000;
constexpr std::size_t privateArrayBudget = 8'000;
constexpr std::size_t stagesBudget = 600;
constexpr std::size_t quickBudget = 400;
constexpr std::size_t functionBudget = 30'000;
constexpr std::size_t overheadShare = 12;
/// Larger arrays stay in memory however they are indexed.
constexpr std::uint64_t registerArrayBytes = 1024;

struct Contents {
    std::size_t size = 0;
    bool barrier = false;
    bool indexesPrivateArray = false;
    bool stages = false;
};

/// Whether an index into a small private array would be the same for every work-item in each round of `loop`.
bool indexesPrivateArray(Instruction& instruction, const Loop& loop) {
    const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
    const auto* array = address ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
    if (!array || loop.hasLoopInvariantOperands(address))
        return false;
    const auto bytes = array->getAllocationSize(array->getDataLayout());
    if (!bytes || *bytes > registerArrayBytes)
        return false;
    SmallSetVector<const Value*, 8> sources;
    sources.insert_range(address->indices());
    for (std::size_t next = 0; next < sources.size(); ++next) {
        if (isa<Argument, LoadInst>(sources[next]))
            return false;
        if (const auto* source = dyn_cast<Instruction>(sources[next]))
            sources.insert_range(source->operands());
    }
    return true;
}

/// Whether a loop's counter doubles or halves and is mixed into ids, as in the stages of an FFT, a scan or a sorting
/// network. Only once it is a constant can a tile tell which neighbours its lanes pair with.
bool pairsByStage(const Loop& loop) {
    SmallSetVector<const Value*, 16> stage;
    for (const PHINode& phi : loop.getHeader()->phis()) {
        const auto* next = dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
        if (next && next->isShift() && next->getOperand(0) == &phi && isa<Constant>(next->getOperand(1)))
            stage.insert(&phi);
    }
    for (std::size_t next = 0; next < stage.size(); ++next) {
        for (const User* user : stage[next]->users()) {
            const auto* operation = dyn_cast<BinaryOperator>(user);
            if (isa<PHINode, CastInst>(user) || (operation && any_of(user->operands(), IsaPred<Constant>)))
                stage.insert(user);
            else if (operation && operation->getOpcode() != Instruction::Add &&
                     operation->getOpcode() != Instruction::Sub)
                return true;
        }
    }
    return false;
}

/// Whether the loop does nothing with its counter but count, and enough work that counting costs little.
bool gainsNothing(const Loop& loop, const Contents& contents) {
    const auto onlyCounts = [&](const PHINode& phi) {
        const Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
        const auto counts = [&](const User* user) { return user == next || user == &phi || isa<ICmpInst>(user); };
        return phi.getType()->isFPOrFPVectorTy() || (all_of(phi.users(), counts) && all_of(next->users(), counts));
    };
    return contents.size >= overheadShare && loop.getNumBlocks() == 1 && all_of(loop.getHeader()->phis(), onlyCounts);
}

Contents contentsOf(const Loop& loop) {
    Contents contents;
    for (BasicBlock* block : loop.blocks()) {
        for (Instruction& instruction : *block) {
            contents.size += !isa<PHINode, BranchInst, GetElementPtrInst, ZExtInst, SExtInst>(instruction);
            contents.barrier |= primitiveOf(instruction) == Primitive::Barrier;
            contents.indexesPrivateArray = contents.indexesPrivateArray || indexesPrivateArray(instruction, loop);
        }
    }
    contents.stages = contents.barrier && loop.getLoopLatch() && pairsByStage(loop);
    return contents;
}

std::size_t budgetFor(const Loop& loop, const Contents& contents, const Variant& variant) {
    if (contents.indexesPrivateArray)
        return variant.tuned() ? privateArrayBudget : quickBudget;
    if (contents.stages && variant.tuned())
        return stagesBudget;
    // On a CPU each copy of a barrier is one more region to generate.
    if (!variant.tuned() || (contents.barrier && !variant.kernel.target.gpu) ||
        getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable"))
        return 0;
    if (!variant.kernel.target.gpu && gainsNothing(loop, contents))
        return 0;
    const bool requested = getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
                           getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full");
    if (variant.kernel.target.gpu)
        return requested ? requestedBudget : gpuLoopBudget;
    return shortLoopBudget;
}

} // namespace

bool unrollBy(Loop& loop, unsigned count, LoopAnalyses& analyses) {
    Function& function = *loop.getHeader()->getParent();
    const TargetTransformInfo costs(function.getDataLayout());
    OptimizationRemarkEmitter remarks(&function);
    const UnrollLoopOptions options{.Count = count,
                                    .Force = false,
                                    .Runtime = analyses.evolution.getSmallConstantTripMultiple(&loop) % count != 0 &&
                                               analyses.evolution.getSmallConstantTripCount(&loop) != count,
                                    .AllowExpensiveTripCount = true,
                                    .UnrollRemainder = false,
                                    .ForgetAllSCEV = false,
                                    .SCEVExpansionBudget = 4};
    return UnrollLoop(&loop, options, &analyses.loops, &analyses.evolution, &analyses.dominators, &analyses.assumptions,
                      &costs, &remarks, /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
}

bool unrollLoops(Function& body, const Variant& variant) {
    LoopAnalyses analyses(body);
    std::size_t functionSize = body.getInstructionCount();
    // What an unrolled loop leaves behind must be cleaned up before the loops around it can be judged.
    SmallPtrSet<const Loop*, 8> waiting;
    bool changed = false;

    for (const auto loops = analyses.loops.getLoopsInPreorder(); Loop* loop : reverse(loops)) {
        const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
        if (trips == 0 || waiting.contains(loop))
            continue;
        const Contents contents = contentsOf(*loop);
        const std::size_t size = contents.size * trips;
        const bool keepsInnerLoops = !loop->isInnermost() && !contents.indexesPrivateArray && !contents.stages;
        if (trips > 1 &&
            (keepsInnerLoops || size > budgetFor(*loop, contents, variant) || functionSize + size > functionBudget))
            continue;
        const Loop* outer = loop->getParentLoop();
        if (!unrollBy(*loop, trips, analyses))
            continue;
        for (; outer; outer = outer->getParentLoop())
            waiting.insert(outer);
        functionSize += size;
        changed = true;
    }
    return changed;
}

} // namespace weft::compiler
