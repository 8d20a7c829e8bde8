#pragma once

#include "compiler/tile/shapes.hpp"

namespace weft::compiler {

/// Whether widen() can take this body: it holds no private array and no struct value that it cannot take apart.
bool canWiden(const llvm::Function& body);

/// Builds a function that runs a whole tile of the body that `shapes` describes.
///
/// It takes the body's parameters, with the ids of the tile's first work-item, and then an i32: the number of real
/// lanes, at least 1, which only a partial tiling reads. It returns false, having done nothing, if a speculative
/// tiling's assumptions do not hold there. A barrier in the body is called once for the tile. A body that uses
/// sub-groups needs a tile of exactly one.
llvm::Function& widen(const Shapes& shapes, const Machine& machine);

} // namespace weft::compiler
