#pragma once

#include "compiler/build.hpp"

namespace weft::compiler {

/// What an application's compile options ask for.
struct CompileOptions {
    /// The language, such as "CL1.2" or "CLC++2021". The names sort by age.
    std::string standard = "CL1.2";
    /// Macros, include paths, warnings and math options, in order, as Clang's front end spells them.
    std::vector<std::string> clangArguments;
};

/// Throws CL_INVALID_COMPILER_OPTIONS. Only known options ever reach Clang.
CompileOptions parseCompileOptions(std::string_view text, const Dialect& dialect);

} // namespace weft::compiler
