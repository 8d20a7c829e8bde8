// LLVM's own passes and analyses, and a look at the IR between steps.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace weft::compiler {

/// Runs a pipeline of function passes, written as for `opt -passes`. "combine" is one round of instcombine,
/// "infer-spaces" resolves spir64's generic pointers, and "narrow-indvars" is indvars without widening.
void runPasses(llvm::Function& function, llvm::StringRef pipeline, llvm::TargetMachine* machine = nullptr);

/// Drops the internal functions and variables that nothing uses.
void removeUnused(llvm::Module& module);

/// Where WEFT_DUMP names a folder, verifies the module and writes it there.
void dump(const llvm::Module& module, llvm::StringRef kernel, llvm::StringRef step);

/// Where WEFT_DUMP names a folder, writes `text` to a numbered file there.
void dump(llvm::StringRef text, llvm::StringRef kernel, llvm::StringRef suffix);

} // namespace weft::compiler
