// Turns the debug information that compiler/debug has carried along into DWARF. Without any, these do nothing.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::cpu {

/// Moves a region with pinned variables into an unoptimised function, which is called for one work-item at a time.
/// A region with sub-group operations cannot run so, and loses its variables.
void isolateWorkItem(llvm::Function& region);

/// Gives every function a subprogram for its source locations, and leaves a note for announceCode().
void describeInDwarf(llvm::Module& module, llvm::StringRef kernel);

/// That note's symbol. It is one text of support/record.hpp, which holds the kernel's name and then the path and the
/// contents of each source that exists only in memory.
inline constexpr const char* debugNoteName = "weft.note";

} // namespace weft::cpu
