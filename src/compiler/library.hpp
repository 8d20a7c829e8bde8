// The built-in library, embedded as bitcode and indexed so that a build pays only for what it calls.
#pragma once

#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::compiler {

/// Whether the library defines the function with this mangled name.
bool isBuiltin(std::string_view name);

/// Gives `module` an internal definition of every built-in that it declares, and of all that those call. Calls with
/// the `afn` flag get the faster forms that relaxed math allows.
void linkBuiltins(llvm::Module& module);

} // namespace weft::compiler
