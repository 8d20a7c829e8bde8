// Atomic sums. Global memory takes them slowly where many meet, and a loop of swaps is slower still.
#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "cuda/codegen/steps.hpp"
#include "cuda/codegen/thread_builder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// Its operands are the offset of the buffer's argument, and how many of the buffer's words are gathered.
constexpr StringLiteral gatheredTag = "weft.gathered";
/// For all buffers together. Several blocks still fit on a multiprocessor.
constexpr std::uint64_t gatheredWords = 8192;

/// The part of a buffer that a block keeps sums for.
struct Window {
    Value* buffer = nullptr;
    GlobalVariable* sums = nullptr;
    std::uint32_t words = 0;
};

void redirect(AtomicRMWInst& sum, const Window& window) {
    IRBuilder<> builder(&sum);
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), sum.getPointerOperand(), window.buffer);
    Instruction* inside = nullptr;
    Instruction* outside = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, builder.getInt64(window.words * wordBytes)),
                                  sum.getIterator(), &inside, &outside);
    builder.SetInsertPoint(inside);
    builder.CreateAtomicRMW(sum.getOperation(), builder.CreatePtrAdd(window.sums, offset), sum.getValOperand(),
                            Align(wordBytes), AtomicOrdering::Monotonic);
    sum.moveBefore(outside->getIterator());
}

/// Has the block's threads visit each word of the windows, before `place`. The barrier comes first or last.
void sweep(Instruction& place, const std::map<std::uint32_t, Window>& windows, bool barrierFirst,
           function_ref<void(ThreadBuilder&, const Window&, Value*)> visit) {
    BasicBlock* before = place.getParent();
    BasicBlock* after = before->splitBasicBlock(&place);
    before->getTerminator()->eraseFromParent();
    ThreadBuilder builder(before);
    const auto barrier = [&] {
        builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, builder.getInt32(0));
    };
    if (barrierFirst)
        barrier();
    for (const Window& window : make_second_range(windows)) {
        Value* first = builder.linearThreadId();
        builder.repeat(first, builder.getInt32(window.words), builder.blockVolume(),
                       [&](Value* word) { visit(builder, window, word); });
    }
    if (!barrierFirst)
        barrier();
    builder.CreateBr(after);
}

Value* withoutBitCasts(Value* value) {
    while (auto* cast = dyn_cast<BitCastInst>(value))
        value = cast->getOperand(0);
    return value;
}

/// Whether a branch goes round the loop exactly when the swap fails.
bool retries(const BranchInst& branch, const AtomicCmpXchgInst& swap) {
    const auto isField = [&](const Value* value, unsigned index) {
        const auto* field = dyn_cast<ExtractValueInst>(value);
        return field && field->getAggregateOperand() == &swap && field->getIndices()[0] == index;
    };
    const bool repeatsIfTrue = branch.getSuccessor(0) == swap.getParent();
    if (isField(branch.getCondition(), 1))
        return !repeatsIfTrue;
    const auto* test = dyn_cast<ICmpInst>(branch.getCondition());
    return test && test->getPredicate() == (repeatsIfTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ) &&
           any_of(seq(2), [&](unsigned side) {
               return isField(test->getOperand(side), 0) && test->getOperand(1 - side) == swap.getCompareOperand();
           });
}

/// `do { old = ...; } while (!swap(address, old, old + addend))`, in one block that does nothing else.
bool replaceSwapLoop(AtomicCmpXchgInst& swap) {
    BasicBlock& loop = *swap.getParent();
    const auto* branch = dyn_cast<BranchInst>(loop.getTerminator());
    const auto inLoop = [&](const Value* value) {
        return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == &loop;
    };
    Value* old = withoutBitCasts(swap.getCompareOperand());
    auto* sum = dyn_cast<BinaryOperator>(withoutBitCasts(swap.getNewValOperand()));
    if (!branch || !branch->isConditional() || !is_contained(branch->successors(), &loop) || !retries(*branch, swap) ||
        swap.getMergedOrdering() != AtomicOrdering::Monotonic || inLoop(swap.getPointerOperand()) || !sum ||
        sum->getOpcode() != Instruction::FAdd || !(sum->getType()->isFloatTy() || sum->getType()->isDoubleTy()))
        return false;
    const unsigned side = withoutBitCasts(sum->getOperand(0)) == old ? 0 : 1;
    Value* addend = sum->getOperand(1 - side);
    // The expected value must be a fresh one in each round, or else the loop waits for a certain value.
    const auto* again = dyn_cast<LoadInst>(old);
    const auto* carried = dyn_cast<PHINode>(old);
    const auto* seen = carried && inLoop(old)
                           ? dyn_cast<ExtractValueInst>(withoutBitCasts(carried->getIncomingValueForBlock(&loop)))
                           : nullptr;
    const bool fresh = (again && inLoop(old) && again->getPointerOperand() == swap.getPointerOperand()) ||
                       (seen && seen->getAggregateOperand() == &swap);
    if (!fresh || withoutBitCasts(sum->getOperand(side)) != old || inLoop(addend) ||
        any_of(loop, [&](const Instruction& other) {
            return &other != &swap && &other != old && (isa<PHINode>(other) || other.mayHaveSideEffects());
        }))
        return false;

    // The loop's first round now succeeds.
    IRBuilder<> builder(&loop, loop.getFirstNonPHIIt());
    Value* before = builder.CreateAtomicRMW(AtomicRMWInst::FAdd, swap.getPointerOperand(), addend, swap.getAlign(),
                                            AtomicOrdering::Monotonic, swap.getSyncScopeID());
    Value* result = builder.CreateInsertValue(PoisonValue::get(swap.getType()), builder.getTrue(), 1);
    swap.replaceAllUsesWith(
        builder.CreateInsertValue(result, builder.CreateBitCast(before, swap.getCompareOperand()->getType()), 0));
    old->replaceAllUsesWith(builder.CreateBitCast(before, old->getType()));
    Value* address = swap.getPointerOperand();
    swap.eraseFromParent();
    cast<Instruction>(old)->eraseFromParent();
    // The first look at the address is often volatile, and would stay though nothing uses it.
    for (User* user : address->users())
        if (auto* look = dyn_cast<LoadInst>(user); look && look->getParent()->getSingleSuccessor() == &loop &&
                                                   all_of(look->users(), std::mem_fn(&User::use_empty)))
            look->setVolatile(false);
    return true;
}

} // namespace

void replaceSwapLoops(Function& body) {
    SmallVector<AtomicCmpXchgInst*> swaps;
    for (Instruction& instruction : instructions(body))
        if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
            swaps.push_back(swap);
    if (count_if(swaps, [](AtomicCmpXchgInst* swap) { return replaceSwapLoop(*swap); }) > 0)
        runPasses(body, "combine,simplifycfg,combine");
}

bool markGatherableSums(Function& body, const Variant& variant) {
    const SmallVector<AtomicRMWInst*> sums = findDeferrableSums(body, variant.kernel.cooperation);
    if (sums.empty())
        return false;
    LoopAnalyses analyses(body);
    SmallVector<std::pair<AtomicRMWInst*, std::uint32_t>> arguments;
    std::map<std::uint32_t, std::uint64_t> reach;
    for (AtomicRMWInst* sum : sums) {
        const auto* buffer = dyn_cast<LoadInst>(getUnderlyingObject(sum->getPointerOperand(), /*MaxLookup=*/0));
        const auto argument =
            buffer ? launchOffset(*buffer->getPointerOperand(), body.getArg(LaunchBlock), body.getDataLayout())
                   : std::nullopt;
        if (!argument)
            continue;
        ScalarEvolution& evolution = analyses.evolution;
        const SCEV* offset = evolution.removePointerBase(evolution.getSCEV(sum->getPointerOperand()));
        reach[*argument] =
            std::max(reach[*argument], evolution.getUnsignedRangeMax(offset).getZExtValue() / wordBytes + 1);
        arguments.emplace_back(sum, *argument);
    }
    IRBuilder<> builder(body.getContext());
    for (const auto [sum, argument] : arguments) {
        const std::uint64_t words = std::min(reach[argument], gatheredWords / reach.size());
        sum->setMetadata(gatheredTag,
                         MDNode::get(body.getContext(), {ConstantAsMetadata::get(builder.getInt32(argument)),
                                                         ConstantAsMetadata::get(builder.getInt32(words))}));
    }
    return !arguments.empty();
}

void gatherSums(Function& entry) {
    SmallVector<AtomicRMWInst*> sums;
    for (Instruction& instruction : instructions(entry))
        if (instruction.hasMetadata(gatheredTag) && isBlindSum(instruction))
            sums.push_back(cast<AtomicRMWInst>(&instruction));

    Instruction& start = *entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    IRBuilder<> prologue(&start);
    Type* word = prologue.getInt32Ty();
    std::map<std::uint32_t, Window> windows;
    for (AtomicRMWInst* sum : sums) {
        const auto operand = [&](unsigned index) -> std::uint32_t {
            return mdconst::extract<ConstantInt>(sum->getMetadata(gatheredTag)->getOperand(index))->getZExtValue();
        };
        Window& window = windows[operand(0)];
        if (!window.buffer) {
            ArrayType* type = ArrayType::get(word, operand(1));
            window = {.buffer = loadLaunchField(prologue, entry.getArg(0), prologue.getPtrTy(GlobalSpace), operand(0)),
                      .sums = new GlobalVariable(*entry.getParent(), type, false, GlobalValue::InternalLinkage,
                                                 UndefValue::get(type), "weft_sums", nullptr,
                                                 GlobalValue::NotThreadLocal, LocalSpace),
                      .words = operand(1)};
        }
        redirect(*sum, window);
    }

    sweep(start, windows, false, [&](ThreadBuilder& builder, const Window& window, Value* index) {
        builder.CreateStore(builder.getInt32(0), builder.CreateGEP(word, window.sums, index));
    });
    Instruction& exit = *find_if(instructions(entry), IsaPred<ReturnInst>);
    sweep(exit, windows, true, [&](ThreadBuilder& builder, const Window& window, Value* index) {
        Value* total = builder.CreateLoad(word, builder.CreateGEP(word, window.sums, index));
        // The window may reach past the buffer, but its sums are zero there.
        builder.when(builder.CreateIsNotNull(total), [&] {
            builder.CreateAtomicRMW(AtomicRMWInst::Add, builder.CreateGEP(word, window.buffer, index), total,
                                    Align(wordBytes), AtomicOrdering::Monotonic);
        });
    });
}

} // namespace weft::cuda
