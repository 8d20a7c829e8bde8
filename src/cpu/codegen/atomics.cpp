// Atomics that need no lock, or fewer locks.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/profile.hpp"
#include "cpu/codegen/lowering.hpp"
#include "cpu/codegen/pending_sums.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::cpu {
using namespace llvm;
namespace {

constexpr StringLiteral deferrableTag = "weft.deferrable";
/// About as many plain instructions take as long as one contended lock.
constexpr double instructionsPerLock = 200;

bool staysWithinGroup(const Instruction& atomic) {
    const auto scope = atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic));
    if (isa<FenceInst>(atomic))
        return scope == "workgroup" || scope == "subgroup";
    const Value* pointer = atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
    return pointer->getType()->getPointerAddressSpace() == compiler::LocalSpace;
}

void defer(AtomicRMWInst& sum, Value* table) {
    IRBuilder<> builder(&sum);
    Type* word = builder.getInt32Ty();
    Type* address = builder.getInt64Ty();
    Value* target = builder.CreatePtrToInt(sum.getPointerOperand(), address);
    Value* laps = builder.CreateLShr(target, Log2_32(4 * PendingSums::capacity));
    Value* index =
        builder.CreateAdd(builder.CreateLShr(target, 2), builder.CreateMul(laps, builder.getInt64(PendingSums::skew)));
    index = builder.CreateAnd(index, PendingSums::capacity - 1);
    const auto field = [&](std::size_t offset) { return builder.CreatePtrAdd(table, builder.getInt64(offset)); };
    Value* owner = builder.CreateGEP(address, field(offsetof(PendingSums, targets)), index);
    Value* amount = builder.CreateGEP(word, field(offsetof(PendingSums, amounts)), index);

    Value* miss = builder.CreateICmpNE(builder.CreateLoad(address, owner), target);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(miss, sum.getIterator(), false,
                                                     MDBuilder(sum.getContext()).createBranchWeights(1, 31)));
    builder.CreateCall(FunctionType::get(builder.getVoidTy(), {table->getType(), address}, false),
                       builder.CreateLoad(table->getType(), field(offsetof(PendingSums, claim))), {table, target});
    builder.SetInsertPoint(&sum);
    builder.CreateStore(
        buildAtomicRMWValue(sum.getOperation(), builder, builder.CreateLoad(word, amount), sum.getValOperand()),
        amount);
    sum.eraseFromParent();
}

} // namespace

void relaxGroupAtomics(Function& entry) {
    for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
        if (!instruction.isAtomic() || !staysWithinGroup(instruction))
            continue;
        if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
            lowerAtomicRMWInst(update);
        else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
            lowerAtomicCmpXchgInst(swap);
        else
            setAtomicSyncScopeID(&instruction, SyncScope::SingleThread);
    }
}

bool markDeferrableSums(Function& body, const compiler::Cooperation& cooperation) {
    const SmallVector<AtomicRMWInst*> sums = compiler::findDeferrableSums(body, cooperation);
    for (AtomicRMWInst* sum : sums)
        sum->setMetadata(deferrableTag, MDNode::get(body.getContext(), {}));
    return !sums.empty();
}

bool isBoundByLocks(Function& body) {
    const auto locks = [](const Instruction& instruction) {
        return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !staysWithinGroup(instruction) &&
               !instruction.hasMetadata(deferrableTag);
    };
    if (none_of(instructions(body), locks))
        return false;
    compiler::normalizeControl(body);
    const compiler::ControlTree tree(body);
    const compiler::Profile profile(tree);
    double balance = 0;
    for (const Instruction& instruction : instructions(body))
        balance += profile.frequency(*instruction.getParent()) * (locks(instruction) ? instructionsPerLock : -1);
    return balance > 0;
}

void deferSums(Function& entry, Value* table) {
    SmallVector<AtomicRMWInst*> sums;
    for (Instruction& instruction : instructions(entry))
        if (instruction.hasMetadata(deferrableTag) && compiler::isBlindSum(instruction))
            sums.push_back(cast<AtomicRMWInst>(&instruction));
    for (AtomicRMWInst* sum : sums)
        defer(*sum, table);
}

} // namespace weft::cpu
