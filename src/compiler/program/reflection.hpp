#pragma once

#include "compiler/executable.hpp"

namespace llvm {
class Module;
} // namespace llvm

namespace weft::compiler {

/// Describes every kernel, in the order of the module. Throws CL_BUILD_PROGRAM_FAILURE if one uses a function or
/// variable that nothing defines, or recurses.
ProgramKernels describeKernels(llvm::Module& module);

} // namespace weft::compiler
