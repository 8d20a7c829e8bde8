#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// Lays out the private data of many work-items, each of which has a slot, so that the same element of neighbouring
/// slots is adjacent and a tile reaches it with one wide access.
class PrivateLayout {
public:
    /// `slot` and `slots` are i32 values in the function's entry block, before `start`.
    PrivateLayout(llvm::Value* memory, llvm::Value* slot, llvm::Value* slots, llvm::Instruction* start)
        : memory_(memory), slot_(slot), slots_(slots), start_(start) {}

    /// Reserves `bytes` in every slot, interleaved in pieces of `unit`, and returns this work-item's first piece.
    llvm::Value* reserve(std::uint64_t bytes, std::uint64_t unit, llvm::Align align);

    /// Moves every private array of the function here.
    void adoptArrays(llvm::Function& function);

    [[nodiscard]] std::uint64_t slotBytes() const { return slotBytes_; }

private:
    llvm::Value* memory_;
    llvm::Value* slot_;
    llvm::Value* slots_;
    llvm::Instruction* start_;
    std::uint64_t slotBytes_ = 0;
};

} // namespace weft::compiler
