#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Where neighbours along `laneAxis` are far apart in memory but each touches adjacent elements, as with the fields of
/// a struct or a walk along its own row, joins those accesses into floatN ones. A tile then needs one load for each
/// lane and a transposition, not a gather for each element. Loops are unrolled to bring such accesses together. Takes
/// and leaves the form of normalizeControl().
void bundleAccesses(llvm::Function& body, unsigned laneAxis);

/// The reverse, for a floatN that all lanes load alike and then take apart: each component is broadcast straight from
/// memory.
void unbundleSharedLoads(llvm::Function& body, unsigned laneAxis);

} // namespace weft::compiler
