// The calls that markObjects() leaves for insertChecks().
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace weft::compiler::check {

/// If `value` is a marker, the number of the object whose address it returns. That address is its first operand.
std::optional<unsigned> markedObject(const llvm::Value& value);

/// If `value` marks the barrier that follows it, an i1 that says whether that barrier leaves local memory unordered.
llvm::Value* markedUnfenced(const llvm::Value& value);

/// Whether the source requires a load or store to be aligned for its type, whatever the instruction says.
bool markedNatural(const llvm::Instruction& access);

} // namespace weft::compiler::check
