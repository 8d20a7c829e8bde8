#pragma once

#include "compiler/check/table.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

namespace weft::compiler::check {

/// Says where instructions are in the source.
class Places {
public:
    Site siteOf(const llvm::Instruction& instruction);

private:
    /// Empty if it is not known.
    llvm::StringRef lineAt(const llvm::DILocation& location);

    llvm::DenseMap<const llvm::DIFile*, llvm::SmallVector<llvm::StringRef, 0>> lines_;
};

} // namespace weft::compiler::check
