// The CPU's own steps around the tiler.
#pragma once

#include "compiler/pipeline.hpp"

#include <llvm/IR/Function.h>

namespace weft::cpu {

/// A group runs on one thread, so atomics on its own memory and fences within it need no help from the hardware.
void relaxGroupAtomics(llvm::Function& entry);

/// Marks the atomic additions that nothing in the kernel can observe. Returns whether there are any.
bool markDeferrableSums(llvm::Function& body, const compiler::Cooperation& cooperation);

/// Whether atomics that take a lock make up much of the work. May rewrite the body's control flow.
bool isBoundByLocks(llvm::Function& body);

/// Sends the marked additions to a PendingSums.
void deferSums(llvm::Function& entry, llvm::Value* table);

/// Moves scalar computations out of the loops that they do not depend on. Unlike LLVM's LICM it leaves vectors and
/// loads from buffers alone: hoisted out of the loop over tiles, those would only be spilled.
void hoistScalars(llvm::Function& entry);

/// Makes it cheaper to get at the single lanes of a vector of indices. It must come after the last instcombine.
void streamlineLaneIndices(llvm::Function& entry);

/// For CPUs without mask registers. It must come after the last instcombine, which would undo it.
void keepMasksWide(llvm::Function& entry, unsigned registerBytes);

/// Pads each vector that outlives its block to a power of two. Returns whether there were any, and then leaves dead
/// code. It must come after the last instcombine.
bool padOddVectors(llvm::Function& entry);

/// In instructions.
struct LengthLimit {
    std::size_t function;
    std::size_t block;
};

/// Cuts each function that is over the limit into parts that it calls. The time to compile it is then linear in its
/// length.
void outlineLongFunctions(llvm::Module& module, LengthLimit limit);

} // namespace weft::cpu
