#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::cpu {

struct Range {
    llvm::Value* begin;
    llvm::Value* end;
};

/// Builds a function's loops over ids.
class LoopBuilder : public llvm::IRBuilder<> {
public:
    explicit LoopBuilder(llvm::Function& function)
        : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)) {}

    llvm::BasicBlock* newBlock(const llvm::Twine& name) {
        return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
    }

    /// Narrow ids leave room for this below 2^31.
    llvm::Value* advance(llvm::Value* id, unsigned amount) {
        return CreateAdd(id, llvm::ConstantInt::get(id->getType(), amount), "", true, id->getType()->isIntegerTy(32));
    }

    llvm::Value* least(llvm::Value* a, llvm::Value* b) { return CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b); }

    /// Runs `body` for each `index` of a range that is never empty.
    void loop(Range range, unsigned step, llvm::Value*& index, llvm::function_ref<void()> body) {
        llvm::BasicBlock* before = GetInsertBlock();
        llvm::BasicBlock* head = newBlock("items");
        CreateBr(head);
        SetInsertPoint(head);
        llvm::PHINode* counter = CreatePHI(range.begin->getType(), 2);
        index = counter;
        body();
        llvm::Value* next = advance(counter, step);
        counter->addIncoming(range.begin, before);
        counter->addIncoming(next, GetInsertBlock());
        llvm::BasicBlock* after = newBlock("items.end");
        CreateCondBr(CreateICmpULT(next, range.end), head, after);
        SetInsertPoint(after);
    }
};

} // namespace weft::cpu
