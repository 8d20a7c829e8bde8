// Local and program-scope variables become offsets into memory that the launch provides.
#pragma once

#include "compiler/executable.hpp"
#include "compiler/program/reach.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

using Placements = std::vector<std::pair<llvm::GlobalVariable*, std::uint64_t>>;

struct LocalLayout {
    Placements variables;
    /// The offset of the work-group functions' scratch memory, which takes room only if one of them is called.
    std::uint64_t scratch = 0;
    std::uint64_t bytes = 0;
};

/// Packs the local variables among all that a kernel reaches.
LocalLayout layOutLocals(const GlobalSet& reached);

/// Places the variables that kernels can write, and the constants that point to them or that they point to. Other
/// constants stay in the module, where loads from them fold.
GlobalsLayout layOutGlobals(llvm::Module& module);

/// The variables of `module` that `layout` places.
Placements placedGlobals(llvm::Module& module, const GlobalsLayout& layout);

/// The first contents of the allocation, were it at `address`.
std::vector<std::byte> initialContents(llvm::Module& module, const GlobalsLayout& layout, std::uint64_t address);

/// Replace the variables by their addresses, and erase them.
void lowerLocals(llvm::Module& module, const LocalLayout& layout);
void lowerGlobals(const Placements& variables);

/// The address `offset` bytes into the launch block, or into the group's local memory.
llvm::Value* launchAddress(llvm::IRBuilder<>& builder, std::uint64_t offset);
llvm::Value* localAddress(llvm::IRBuilder<>& builder, llvm::Value* offset);
llvm::Value* loadFromLaunch(llvm::IRBuilder<>& builder, llvm::Type* type, std::uint64_t offset);

} // namespace weft::compiler
