// Debug information on its way through the kernel compiler.
//
// Instructions keep their source locations through every step, but no function has a subprogram, so steps may move
// code between functions freely. Only a code generator that wants DWARF ties the locations to a function again.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace weft::compiler {

/// Whether the program was built with -g, and either with -cl-opt-disable too or under a debugger.
bool wantsVariables(const llvm::Module& program);

/// Keeps each source variable in memory, up to date at every line, and adds variables for the work-item's ids.
/// It works on the program's own functions, before built-ins are linked.
void pinVariables(llvm::Module& program);

/// Drops what Clang says about variables, and the wrappers that it puts around kernels, which are not in the source.
void keepOnlyLines(llvm::Module& program);

/// Moves the pinned variables of an inlined kernel into one frame, whose address it announces at the start and after
/// each barrier.
void gatherVariables(llvm::Function& kernel);

/// The frame's address, if `instruction` is such an announcement.
llvm::Value* announcedFrame(const llvm::Instruction& instruction);

struct FrameVariable {
    llvm::DILocalVariable* variable;
    /// Says which inlined copy of its function it belongs to.
    llvm::DILocation* location;
    std::uint64_t offset;
    /// Whether the frame holds its address, rather than its value.
    bool indirect;
};

std::vector<FrameVariable> frameVariables(const llvm::Module& module);

} // namespace weft::compiler
