// The last steps before instruction selection.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::cpu {

/// A group runs on one thread, so atomics on its own memory and fences within it need no help from the hardware.
void relaxGroupAtomics(llvm::Function& entry);

/// Without mask registers, LLVM packs a mask that outlives its block into narrow lanes and unpacks it at each use.
/// This keeps such masks as 32-bit lanes. It must come after the last instcombine, which would undo it.
void keepMasksWide(llvm::Function& entry);

} // namespace weft::cpu
