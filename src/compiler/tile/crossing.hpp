#pragma once

#include "compiler/tile/private_memory.hpp"
#include "compiler/tile/shapes.hpp"

namespace weft::compiler {

/// A barrier, as the edge from `stop` to `resume`.
struct Cut {
    llvm::BasicBlock* stop;
    llvm::BasicBlock* resume;
};

/// Splits each counter that starts differently for each work-item, but steps alike for all, into its start and a
/// shared distance, so that it keeps its stride across a barrier. Returns whether there was one.
bool shareInductions(const Shapes& group);

/// Removes the edge of every cut, and carries each value that is live across one: it is recomputed from the ids, or
/// kept once for the group, or kept for each work-item. Returns the bytes that the group's values take.
std::uint64_t carryAcross(llvm::ArrayRef<Cut> cuts, const Shapes& group, PrivateLayout& layout);

/// Within one region, drops each store that would only put back what the region's start loaded.
void dropIdleCarries(llvm::Function& region);

} // namespace weft::compiler
