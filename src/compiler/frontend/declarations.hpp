// Declarations: those of the built-in types, macros and functions, and the program's own.
#pragma once

#include <memory>
#include <string>

namespace clang {
class ASTConsumer;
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

/// Hands the program to `generator` without its noinline attributes, under which Clang would not emit the body of an
/// `inline` function.
std::unique_ptr<clang::ASTConsumer> withoutNoInline(std::unique_ptr<clang::ASTConsumer> generator);

} // namespace weft::compiler
