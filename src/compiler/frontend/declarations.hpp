// Declarations: those of the built-in types, macros and functions, and the program's own.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace clang {
class ASTConsumer;
class ASTContext;
} // namespace clang

namespace weft::compiler {

/// How much of Clang's OpenCL headers a program needs.
enum class Declared : std::uint8_t {
    OnDemand,       ///< Types and macros. Clang declares functions as they are met, which is quick.
    IntelSubGroups, ///< Those, and the functions of cl_intel_subgroups, which it cannot declare that way.
    All,            ///< Every function, which takes a hundred times as long to parse.
};

std::string headerFor(Declared declared);

/// What a program that has been parsed turns out to need. One that adds an overload to a built-in function hides
/// those that Clang would declare on demand.
Declared neededBy(const clang::ASTContext& program);

/// Hands the program to `generator` without its noinline attributes, under which Clang would not emit the body of an
/// `inline` function, and has it emit images, events and the other opaque types as pointers.
std::unique_ptr<clang::ASTConsumer> adaptGenerator(std::unique_ptr<clang::ASTConsumer> generator);

} // namespace weft::compiler
