// The specification lets a program's own divisions and square roots of floats be a few ulp off, unless it is built
// with -cl-fp32-correctly-rounded-divide-sqrt. Those in the built-in library must stay exact.
#pragma once

#include "compiler/frontend/options.hpp"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::compiler {

/// Metadata on an `fdiv`, or on a call of `sqrt`, that may be approximated. Program binaries hold it.
inline constexpr llvm::StringLiteral inexactTag = "weft.inexact";

void markInexactDivisions(llvm::Module& module, const CompileOptions& options);

} // namespace weft::compiler
