#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace weft::compiler {

/// Turns short branches on data into selects. A tile would run both ways anyway, and a single work-item would often
/// mispredict them. The longer blocks that result let later steps join accesses.
void flattenBranches(llvm::Function& body);

} // namespace weft::compiler
