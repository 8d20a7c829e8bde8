#pragma once

#include <functional>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace weft::compiler {

/// Runs `work` on a large stack of Weft's own, in the default floating-point mode, and passes on what it throws.
/// LLVM's fatal errors become exceptions. All use of LLVM goes through here; calls may nest.
void withCompilerStack(const std::function<void()>& work);

/// Whether the caller, inside withCompilerStack, has used so much of that stack that it should give up.
bool compilerStackIsLow();

/// Makes the errors that `context` diagnoses throw CL_BUILD_PROGRAM_FAILURE, and drops its warnings. Left alone,
/// LLVM prints both and exits on the first error.
void throwDiagnostics(llvm::LLVMContext& context);

} // namespace weft::compiler
