#include "cuda/codegen/thread_builder.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::cuda {
using namespace llvm;
using namespace Intrinsic;

Value* ThreadBuilder::readRegister(ID name, std::uint64_t least, std::uint64_t limit) {
    if (limit == least + 1)
        return getInt32(least);
    CallInst* value = CreateIntrinsic(name, {});
    value->addRangeRetAttr({APInt(32, least), APInt(32, limit)});
    return value;
}

Value* ThreadBuilder::threadId(unsigned d, std::uint64_t limit) {
    constexpr std::array names = {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z};
    return readRegister(names[d], 0, std::min<std::uint64_t>(limit, maxBlock[d]));
}

Value* ThreadBuilder::blockId(unsigned d, std::uint64_t limit) {
    constexpr std::array names = {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z};
    return readRegister(names[d], 0, std::min(limit, maxGrid[d]));
}

Value* ThreadBuilder::blockSize(unsigned d) {
    constexpr std::array names = {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z};
    return readRegister(names[d], 1, maxBlock[d] + 1);
}

Value* ThreadBuilder::gridSize(unsigned d) {
    constexpr std::array names = {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y,
                                  nvvm_read_ptx_sreg_nctaid_z};
    return readRegister(names[d], 1, maxGrid[d] + 1);
}

Value* ThreadBuilder::linearThreadId() {
    Value* id = threadId(2, maxBlockThreads);
    for (const unsigned d : {1, 0}) {
        id = CreateMul(id, blockSize(d));
        id = CreateAdd(id, threadId(d, maxBlockThreads));
    }
    return id;
}

Value* ThreadBuilder::blockVolume() {
    Value* volume = blockSize(0);
    for (const unsigned d : {1, 2})
        volume = CreateMul(volume, blockSize(d));
    return volume;
}

Value* ThreadBuilder::fromLane(Value* own, Value* lane) {
    Value* result = Constant::getNullValue(own->getType());
    for (unsigned shift = 0; shift < own->getType()->getIntegerBitWidth(); shift += 32) {
        Value* word = CreateTrunc(CreateLShr(own, shift), getInt32Ty());
        word = CreateIntrinsic(nvvm_shfl_sync_idx_i32, {getInt32(UINT32_MAX), word, lane, getInt32(warpThreads - 1)});
        result = CreateOr(CreateShl(CreateZExt(word, own->getType()), shift), result);
    }
    return result;
}

void ThreadBuilder::when(Value* condition, function_ref<void()> then) {
    const auto [taken, after] = std::array{newBlock(), newBlock()};
    CreateCondBr(condition, taken, after);
    SetInsertPoint(taken);
    then();
    CreateBr(after);
    SetInsertPoint(after);
}

void ThreadBuilder::repeat(Value* first, Value* end, Value* step, function_ref<void(Value*)> body) {
    when(CreateICmpULT(first, end), [&] {
        BasicBlock* before = GetInsertBlock();
        const auto [head, after] = std::array{newBlock(), newBlock()};
        CreateBr(head);
        SetInsertPoint(head);
        PHINode* counter = CreatePHI(first->getType(), 2);
        body(counter);
        Value* next = CreateNUWAdd(counter, step);
        MDNode* rolled = MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"));
        CreateCondBr(CreateICmpULT(next, end), head, after)
            ->setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(Context, nullptr, {}, rolled));
        counter->addIncoming(first, before);
        counter->addIncoming(next, GetInsertBlock());
        SetInsertPoint(after);
    });
}

BasicBlock* ThreadBuilder::newBlock() {
    return BasicBlock::Create(Context, "", GetInsertBlock()->getParent());
}

} // namespace weft::cuda
