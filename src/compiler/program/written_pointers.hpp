#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

/// The pointers of an unoptimised module through which memory may be written, or which go where they cannot be
/// followed. It walks back from each write, through address arithmetic, pointer variables and calls, in linear time.
llvm::DenseSet<const llvm::Value*> writtenPointers(const llvm::Module& module);

} // namespace weft::compiler
