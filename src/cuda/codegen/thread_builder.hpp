#pragma once

#include "cuda/codegen/plan.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::cuda {

/// Builds the code around a kernel's body. when() and repeat() insert only at the end of an unterminated block.
class ThreadBuilder : public llvm::IRBuilder<> {
public:
    explicit ThreadBuilder(llvm::BasicBlock* block) : IRBuilder(block) {}

    // The special registers, as i32. Each is below `limit`.
    llvm::Value* threadId(unsigned d, std::uint64_t limit);
    llvm::Value* blockId(unsigned d, std::uint64_t limit);
    llvm::Value* blockSize(unsigned d);
    llvm::Value* gridSize(unsigned d);
    llvm::Value* linearThreadId();
    llvm::Value* blockVolume();
    /// The integer of 32 or 64 bits that another thread of the warp holds. All its threads must ask together.
    llvm::Value* fromLane(llvm::Value* own, llvm::Value* lane);

    void when(llvm::Value* condition, llvm::function_ref<void()> then);
    /// `for (i = first; i < end; i += step) body(i)`, never to be unrolled.
    void repeat(llvm::Value* first, llvm::Value* end, llvm::Value* step, llvm::function_ref<void(llvm::Value*)> body);
    llvm::BasicBlock* newBlock();

private:
    llvm::Value* readRegister(llvm::Intrinsic::ID name, std::uint64_t least, std::uint64_t limit);
};

} // namespace weft::cuda
