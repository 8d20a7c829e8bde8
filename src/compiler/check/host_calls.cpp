#include "compiler/check/host_calls.hpp"

#include "builtins/abi.h"
#include "compiler/check/markers.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/program/variables.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::compiler::check {
using namespace llvm;
namespace {

constexpr std::uint32_t mixer = 0x9e3779b1;

/// The three ids of a kind: "item", "group" or "local".
SmallVector<Value*, 3> idsOf(IRBuilderBase& builder, StringRef kind) {
    Module& module = *builder.GetInsertBlock()->getModule();
    SmallVector<Value*, 3> ids;
    for (const char* axis : {"_x", "_y", "_z"})
        ids.push_back(
            builder.CreateCall(module.getOrInsertFunction(("__weft_" + kind + axis).str(), builder.getInt64Ty())));
    return ids;
}

/// Equal for equal values, and almost surely unequal otherwise.
Value* digestOf(Builder& builder, Value* value) {
    Type* word = builder.getInt32Ty();
    const auto mix = [&](Value* a, Value* b) {
        return builder.CreateAdd(builder.CreateMul(a, builder.getInt32(mixer)), b);
    };
    if (const auto* vector = dyn_cast<FixedVectorType>(value->getType())) {
        Value* digest = builder.getInt32(0);
        for (unsigned index = 0; index < vector->getNumElements(); ++index)
            digest = mix(digest, digestOf(builder, builder.CreateExtractElement(value, index)));
        return digest;
    }
    const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(value->getType());
    value = builder.CreateBitOrPointerCast(builder.CreateFreeze(value), builder.getIntNTy(bits));
    Value* low = builder.CreateZExtOrTrunc(value, word);
    return bits <= 32 ? low : mix(builder.CreateTrunc(builder.CreateLShr(value, 32), word), low);
}

Instruction* rarely(Value* condition, Instruction& before) {
    return SplitBlockAndInsertIfThen(condition, before.getIterator(), false,
                                     MDBuilder(before.getContext()).createUnlikelyBranchWeights());
}

} // namespace

HostCalls::HostCalls(Function& kernel, std::size_t blockBytes)
    : kernel_(kernel), blockBytes_(blockBytes),
      table_(new GlobalVariable(*kernel.getParent(), Type::getInt8Ty(kernel.getContext()), true,
                                GlobalValue::InternalLinkage, nullptr, "weft.table", nullptr,
                                GlobalValue::NotThreadLocal, ConstantSpace)) {
    BasicBlock& entry = kernel.getEntryBlock();
    entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
    start_ = entry.getTerminator();
}

CallInst* HostCalls::call(IRBuilderBase& builder, std::size_t function, ArrayRef<Value*> arguments) const {
    const auto types = to_vector(map_range(arguments, [](const Value* argument) { return argument->getType(); }));
    CallInst* made = builder.CreateCall(FunctionType::get(builder.getVoidTy(), types, false),
                                        loadFromBlock(builder, builder.getPtrTy(), blockBytes_, function), arguments);
    made->setDoesNotThrow();
    // Of all that the host keeps, the kernel reads only the group's stamp.
    if (function != offsetof(Block, begin) && function != offsetof(Block, arrive))
        made->setOnlyAccessesInaccessibleMemory();
    return made;
}

void HostCalls::prepareGroup() {
    if (group_)
        return;
    IRBuilder<> builder(start_);
    time_ = builder.CreateAlloca(builder.getInt64Ty());
    barriers_ = builder.CreateAlloca(builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(barrierTime), time_);
    builder.CreateStore(builder.getInt64(barrierTime), barriers_);
    group_ =
        localAddress(builder, loadFromBlock(builder, builder.getInt64Ty(), blockBytes_, offsetof(Block, localBytes)));
    const auto ids = idsOf(builder, "local");
    item_ = builder.getInt32(0);
    for (const unsigned d : {2, 1, 0}) {
        Value* size = loadLocalSize(builder, launchAddress(builder, 0), d);
        item_ = builder.CreateAdd(builder.CreateMul(item_, size), builder.CreateTrunc(ids[d], builder.getInt32Ty()));
    }
}

void HostCalls::refuse(Builder& builder, unsigned site, const Access& access, const Origin& origin) {
    SmallVector<Value*> arguments = {
        loadFromBlock(builder, builder.getInt64Ty(), blockBytes_, offsetof(Block, findings)),
        table_,
        builder.getInt32(site),
        builder.CreateTrunc(origin[ObjectNumber], builder.getInt32Ty()),
        origin[Offset],
        access.bytes};
    arguments.append(idsOf(builder, "item"));
    call(builder, offsetof(Block, refuse), arguments)->addFnAttr(Attribute::Cold);
}

void HostCalls::visit(Builder& builder, unsigned site, Instruction& instruction, const Access& access,
                      const Origin& origin) {
    prepareGroup();
    Type* word = builder.getInt32Ty();
    Value* address = builder.CreateTrunc(builder.CreateAdd(origin[LocalStart], origin[Offset]), word);
    Value* tag = builder.getInt32(site << mannerBits | static_cast<unsigned>(access.manner));
    Value* time = builder.CreateLoad(builder.getInt64Ty(), time_);
    for (const Access::Piece& piece : access.pieces) {
        const auto* size = dyn_cast<ConstantInt>(piece.bytes);
        cell_ = commonAlignment(cell_, access.alignment | piece.offset | (size ? size->getZExtValue() : 1));
        SmallVector<Value*> arguments = {group_,
                                         tag,
                                         builder.CreateAdd(address, builder.getInt32(piece.offset)),
                                         builder.CreateTrunc(piece.bytes, word),
                                         item_,
                                         time};
        if (access.reads)
            call(builder, offsetof(Block, read), arguments);
        if (!access.writes)
            continue;
        // What is not a plain value counts as unlike every other work-item's.
        const bool plain = isa<StoreInst>(instruction) && access.manner != Manner::Copy;
        arguments.push_back(plain                          ? digestOf(builder, instruction.getOperand(0))
                            : isa<MemSetInst>(instruction) ? digestOf(builder, instruction.getOperand(1))
                                                           : builder.CreateXor(item_, mixer));
        call(builder, offsetof(Block, write), arguments);
    }
}

void HostCalls::arrive(Instruction& at, unsigned site) {
    prepareGroup();
    IRBuilder<> builder(&at);
    Value* passed = builder.CreateLoad(builder.getInt64Ty(), barriers_);
    builder.CreateStore(builder.CreateAdd(passed, builder.getInt64(barrierTime)), barriers_);
    Value* stamp = builder.CreateAdd(passed, builder.getInt64(site));
    builder.SetInsertPoint(rarely(builder.CreateICmpNE(builder.CreateLoad(builder.getInt64Ty(), group_), stamp), at));
    call(builder, offsetof(Block, arrive), {group_, stamp, item_});
}

void HostCalls::keepTime(Instruction& instruction) {
    const Primitive primitive = primitiveOf(instruction);
    Value* unfenced = markedUnfenced(instruction);
    if (!time_ || (!unfenced && primitive != Primitive::Barrier && primitive != Primitive::SubGroupBarrier))
        return;
    IRBuilder<> builder(&instruction);
    Value* time = builder.CreateLoad(builder.getInt64Ty(), time_);
    if (primitive == Primitive::Barrier)
        time = builder.CreateOr(time, barrierTime - 1);
    // The marker takes back what its barrier is about to add.
    Value* step = unfenced ? builder.CreateSelect(unfenced, builder.getInt64(-barrierTime), builder.getInt64(0))
                           : builder.getInt64(1);
    builder.CreateStore(builder.CreateAdd(time, step), time_);
}

void HostCalls::watchLocks(ArrayRef<Instruction*> instructions) {
    if (!group_)
        return;
    // OpenCL C 1.x has only relaxed atomics, and its locks are exchanges, often with no fence.
    const bool ordered = findCooperation(kernel_).ordersMemory;
    const auto acquires = [&](const Instruction* access) {
        const auto* update = dyn_cast<AtomicRMWInst>(access);
        const bool exchanges =
            isa<AtomicCmpXchgInst>(access) || (update && update->getOperation() == AtomicRMWInst::Xchg);
        return access->isAtomic() && !access->use_empty() && (ordered || exchanges);
    };
    if (none_of(instructions, acquires))
        return;
    for (Instruction* access : instructions) {
        IRBuilder<> builder(access);
        if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ||
            (isa<StoreInst>(access) && !cast<StoreInst>(access)->isSimple()))
            call(builder, offsetof(Block, release), {group_, item_});
        if (acquires(access)) {
            builder.SetInsertPoint(access->getNextNode());
            call(builder, offsetof(Block, acquire), {group_, item_});
        }
    }
}

void HostCalls::finish(const Table& table, unsigned subGroupWidth) {
    table_->replaceInitializer(ConstantDataArray::getString(kernel_.getContext(), table.bytes()));
    if (!group_)
        return;
    IRBuilder<> builder(start_);
    builder.SetInsertPoint(rarely(builder.CreateIsNull(item_), *start_));
    SmallVector<Value*> arguments = {
        group_, loadFromBlock(builder, builder.getInt64Ty(), blockBytes_, offsetof(Block, findings)), table_,
        builder.getInt32(Log2(cell_)), builder.getInt32(subGroupWidth)};
    arguments.append(idsOf(builder, "group"));
    call(builder, offsetof(Block, begin), arguments);
    builder.SetInsertPoint(start_);
    builder.CreateCall(kernel_.getParent()->getOrInsertFunction("__weft_barrier", builder.getVoidTy()));
}

} // namespace weft::compiler::check
