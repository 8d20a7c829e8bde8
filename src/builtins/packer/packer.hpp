// The steps of the build-time tool that turns bitcode into archives of built-ins.
#pragma once

#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::builtins {

/// Turns libclc's generic build into spir64 code that exports only the functions that Weft takes from it.
void importLibclc(llvm::Module& module);

/// The bytes of an archive with all that `module` defines. Internal symbols get `unit` as a suffix.
std::string splitIntoArchive(llvm::Module& module, std::string_view unit);

} // namespace weft::builtins
