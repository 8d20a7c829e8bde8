#pragma once

#include "compiler/check/abi.hpp"

#include <llvm/IR/Instruction.h>

namespace weft::compiler::check {

/// What an instruction does with the memory behind one of its pointers.
struct Access {
    struct Piece {
        std::uint64_t offset;
        llvm::Value* bytes;
    };

    llvm::Value* pointer = nullptr;
    /// An i64.
    llvm::Value* bytes = nullptr;
    std::uint64_t alignment = 1;
    Manner manner = Manner::Plain;
    bool reads = false;
    bool writes = false;
    /// The parts that the source means. Clang loads and stores a whole vector for the sake of some components.
    llvm::SmallVector<Piece, 1> pieces = {};
};

llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction& instruction);

} // namespace weft::compiler::check
