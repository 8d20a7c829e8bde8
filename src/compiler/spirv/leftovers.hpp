// Instructions that the translator leaves in a form that OpenCL C never gives.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Turns OpSDot and its kin into arithmetic.
void expandDotProducts(llvm::Module& module);

/// Makes each function that is enqueued a block's kernel, and passes ranges and sizes by address, as Clang does.
void evenOutEnqueues(llvm::Module& module);

} // namespace weft::compiler
