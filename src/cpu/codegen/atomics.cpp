// Atomics that need no lock, or fewer locks.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/profile.hpp"
#include "cpu/codegen/lowering.hpp"
#include "cpu/codegen/pending_sums.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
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

Value* entryFor(IRBuilder<>& builder, Value* address) {
    Value* line = builder.CreateLShr(address, Log2_32(PendingSums::lineBytes));
    Value* laps = builder.CreateLShr(line, Log2_32(PendingSums::capacity));
    return builder.CreateAnd(builder.CreateAdd(line, builder.CreateMul(laps, builder.getInt64(PendingSums::skew))),
                             PendingSums::capacity - 1);
}

void defer(AtomicRMWInst& sum, Value* table) {
    IRBuilder<> builder(&sum);
    Type* word = builder.getInt32Ty();
    const auto field = [&](std::size_t offset) { return builder.CreatePtrAdd(table, builder.getInt64(offset)); };
    Value* address = builder.CreatePtrToInt(sum.getPointerOperand(), builder.getInt64Ty());
    Value* index = entryFor(builder, address);
    Value* wanted = builder.CreateOr(address, PendingSums::lineBytes - 1);
    Value* tag = builder.CreateGEP(address->getType(), field(offsetof(PendingSums, tags)), index);
    Value* holder = builder.CreateLoad(address->getType(), tag);

    BasicBlock* head = sum.getParent();
    BasicBlock* rest = head->splitBasicBlock(&sum);
    const auto block = [&](StringRef name) {
        return BasicBlock::Create(sum.getContext(), name, head->getParent(), rest);
    };
    BasicBlock* miss = block("sum.miss");
    BasicBlock* locked = block("sum.locked");
    BasicBlock* claim = block("sum.claim");
    BasicBlock* gather = block("sum.gather");
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    builder.CreateCondBr(builder.CreateICmpNE(holder, wanted), miss, gather,
                         MDBuilder(sum.getContext()).createBranchWeights(1, 31));
    builder.SetInsertPoint(miss);
    builder.CreateCondBr(builder.CreateIsNull(holder), claim, locked);

    builder.SetInsertPoint(claim);
    builder.CreateStore(wanted, tag);
    Value* counter = field(offsetof(PendingSums, usedCount));
    Value* count = builder.CreateLoad(word, counter);
    builder.CreateStore(builder.CreateTrunc(index, word),
                        builder.CreateGEP(word, field(offsetof(PendingSums, used)), count));
    builder.CreateStore(builder.CreateAdd(count, builder.getInt32(1)), counter);
    builder.CreateBr(gather);

    builder.SetInsertPoint(gather);
    Value* offset = builder.CreateAdd(builder.CreateMul(index, builder.getInt64(PendingSums::lineBytes)),
                                      builder.CreateAnd(address, PendingSums::lineBytes - 4));
    Value* amount = builder.CreatePtrAdd(field(offsetof(PendingSums, amounts)), offset);
    builder.CreateStore(
        buildAtomicRMWValue(sum.getOperation(), builder, builder.CreateLoad(word, amount), sum.getValOperand()),
        amount);
    builder.CreateBr(rest);

    builder.SetInsertPoint(locked);
    sum.moveBefore(builder.CreateBr(rest)->getIterator());
    sum.setMetadata(deferrableTag, nullptr);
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
