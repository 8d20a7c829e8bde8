// Rewritten copies of a region. They compete with the region as it is. Neither changes
// the order of floating-point operations. Each gives null where it has nothing to offer.
#pragma once

#include <llvm/Target/TargetMachine.h>

namespace weft::cpu {

/// A loop that works on a floatN one component at a time costs a tile a transposition for each load. This packs such
/// work into floatN again.
llvm::Function* withComponentsPacked(llvm::Function& region);

/// For kernels written for a CPU, with few work-items that each run through a long stretch of memory: the rounds of a
/// loop fill the lanes instead.
llvm::Function* withLoopsVectorized(llvm::Function& region, llvm::TargetMachine* machine);

} // namespace weft::cpu
