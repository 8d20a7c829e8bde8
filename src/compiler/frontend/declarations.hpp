// How a build learns of the built-in types, macros and functions.
#pragma once

#include <string>

namespace clang {
class ASTContext;
} // namespace clang

namespace weft::compiler {

/// The text of Clang's opencl-c-base.h: types and macros. Clang declares functions on demand, which is quick.
std::string baseHeader();

/// The same, followed by opencl-c.h, which declares every function and takes a hundred times as long to parse.
std::string fullHeader();

/// Whether the program adds an overload to a built-in function. That hides the ones that Clang would declare on demand,
/// so such a program needs the full header.
bool overloadsBuiltin(const clang::ASTContext& program);

} // namespace weft::compiler
