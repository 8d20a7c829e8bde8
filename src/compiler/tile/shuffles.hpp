// Moving between a tile's floatN values as they lie in memory, and a vector for each component.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// One component of every lane of `whole`.
llvm::Value* componentOf(llvm::IRBuilder<>& builder, llvm::Value* whole, unsigned components, unsigned index,
                         bool simd);

/// The reverse: lane by lane, the elements of all `parts`.
llvm::Value* fromComponents(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> parts, bool simd);

} // namespace weft::compiler
