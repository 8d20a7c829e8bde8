// WEFT_CHECK's half in the compiler. The checks are ordinary branches in the code of one work-item, so they are
// optimised and tiled with the rest. cpu/check holds the functions that they call.
#pragma once

#include "compiler/check/table.hpp"
#include "compiler/kernel_info.hpp"
#include "compiler/target.hpp"

namespace llvm {
class Function;
} // namespace llvm

namespace weft::compiler::check {

/// Passes the address of each argument and variable through a marker, which names the object and hides it from the
/// optimiser. It works on the program's own functions, before built-ins are linked.
Table markObjects(llvm::Function& kernel, const KernelInfo& info, std::string_view program);

/// Guards each access to a marked object, and tells the host of each barrier and each access to local memory.
/// Removes the markers, and the debug information.
void insertChecks(llvm::Function& kernel, const KernelInfo& info, const Target& target, Table table);

} // namespace weft::compiler::check
