#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::cuda {
using namespace llvm;
namespace {

/// Nothing outside the GPU sees its memory while a kernel runs, so no scope need be wider than the device.
SyncScope::ID scopeOf(const Instruction& atomic, bool inLocalMemory) {
    LLVMContext& context = atomic.getContext();
    const StringRef name = context.getSyncScopeName(*getAtomicSyncScopeID(&atomic)).value_or("");
    const bool withinGroup = inLocalMemory || name == "singlethread" || name == "subgroup" || name == "workgroup";
    return context.getOrInsertSyncScopeID(withinGroup ? "block" : "device");
}

/// Surrounds an access with the fences that give it `order`, as PTX's memory model defines them.
template <typename Access>
void fenceAround(Access& access, AtomicOrdering order) {
    const SyncScope::ID scope = scopeOf(access, access.getPointerAddressSpace() == compiler::LocalSpace);
    access.setSyncScopeID(scope);
    // A volatile atomic would be treated as a device register's, and bypass the caches.
    access.setVolatile(false);

    IRBuilder<> builder(&access);
    if (order == AtomicOrdering::SequentiallyConsistent)
        builder.CreateFence(order, scope);
    else if (isReleaseOrStronger(order))
        builder.CreateFence(AtomicOrdering::Release, scope);
    builder.SetInsertPoint(access.getNextNode());
    if (isAcquireOrStronger(order) && !isa<StoreInst>(access))
        builder.CreateFence(AtomicOrdering::Acquire, scope);
}

template <typename Access>
void relax(Access& access) {
    fenceAround(access, access.getOrdering());
    access.setOrdering(AtomicOrdering::Monotonic);
}

/// The GPU's atomic sum of floats flushes denormals, outside local memory. An addend of 2^-100 or more cannot meet or
/// make one that matters, so only smaller ones need a loop of swaps.
void keepDenormals(AtomicRMWInst& sum) {
    IRBuilder<> builder(&sum);
    Value* addend = sum.getValOperand();
    Value* tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, addend),
                                        ConstantFP::get(sum.getType(), 0x1p-100));
    Instruction* slowEnd = nullptr;
    Instruction* fastEnd = nullptr;
    SplitBlockAndInsertIfThenElse(tiny, sum.getIterator(), &slowEnd, &fastEnd);
    BasicBlock* joined = sum.getParent();
    BasicBlock* slow = slowEnd->getParent();
    PHINode* result = PHINode::Create(sum.getType(), 2, "", joined->begin());
    sum.replaceAllUsesWith(result);
    sum.moveBefore(fastEnd->getIterator());
    result->addIncoming(&sum, fastEnd->getParent());

    slowEnd->eraseFromParent();
    builder.SetInsertPoint(slow);
    PHINode* expected = builder.CreatePHI(builder.getInt32Ty(), 2);
    Value* old = builder.CreateBitCast(expected, sum.getType());
    Value* swap = builder.CreateAtomicCmpXchg(
        sum.getPointerOperand(), expected, builder.CreateBitCast(builder.CreateFAdd(old, addend), builder.getInt32Ty()),
        sum.getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, sum.getSyncScopeID());
    expected->addIncoming(builder.getInt32(0), fastEnd->getParent()->getSinglePredecessor());
    expected->addIncoming(builder.CreateExtractValue(swap, 0), slow);
    builder.CreateCondBr(builder.CreateExtractValue(swap, 1), joined, slow);
    result->addIncoming(old, slow);
}

void lower(Instruction& atomic) {
    if (auto* load = dyn_cast<LoadInst>(&atomic)) {
        relax(*load);
    } else if (auto* store = dyn_cast<StoreInst>(&atomic)) {
        relax(*store);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
        relax(*update);
        if (update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy() &&
            update->getPointerAddressSpace() != compiler::LocalSpace)
            keepDenormals(*update);
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
        fenceAround(*swap, swap->getMergedOrdering());
        swap->setSuccessOrdering(AtomicOrdering::Monotonic);
        swap->setFailureOrdering(AtomicOrdering::Monotonic);
    } else {
        setAtomicSyncScopeID(&atomic, scopeOf(atomic, false));
    }
}

} // namespace

void lowerAtomics(Module& module) {
    SmallVector<Instruction*> atomics;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (instruction.isAtomic())
                atomics.push_back(&instruction);
    for (Instruction* atomic : atomics)
        lower(*atomic);
}

} // namespace weft::cuda
