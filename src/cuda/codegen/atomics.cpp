#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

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

void lower(Instruction& atomic) {
    if (auto* load = dyn_cast<LoadInst>(&atomic)) {
        relax(*load);
    } else if (auto* store = dyn_cast<StoreInst>(&atomic)) {
        relax(*store);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
        relax(*update);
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
    for (Function& function : module)
        for (Instruction& instruction : make_early_inc_range(instructions(function)))
            if (instruction.isAtomic())
                lower(instruction);
}

} // namespace weft::cuda
