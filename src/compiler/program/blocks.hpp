// Device-side enqueue. Clang wraps each block that is enqueued in a kernel, which takes the block's literal and then
// its local arguments.
#pragma once

#include "compiler/kernel_info.hpp"

#include <llvm/IR/Module.h>

#include <span>

namespace weft::compiler {

bool isBlockKernel(const llvm::Function& function);

/// Whether this built-in needs the launch to have a WeftEnqueuer.
bool needsEnqueuer(llvm::StringRef builtin);

/// In the functions that have been read, replaces each block's kernel with a word: the size of its literal, if that is
/// known, and then 32 bits of its index.
void numberBlocks(llvm::Module& module, std::span<const KernelInfo> blocks);

/// Tells the built-ins where the WeftEnqueuer is.
void lowerEnqueuer(llvm::Module& module, const KernelInfo& kernel);

} // namespace weft::compiler
