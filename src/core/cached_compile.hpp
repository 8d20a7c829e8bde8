#pragma once

#include "compiler/build.hpp"

namespace weft::core {

/// compiler::compile(), through the disk cache. Only successful builds are kept.
compiler::Built compileCached(std::string_view source, std::string_view options,
                              std::span<const compiler::Header> headers, const compiler::Dialect& dialect);

/// The same for compiler::translate().
compiler::Built translateCached(std::string_view spirv, std::string_view options, const compiler::Dialect& dialect);

} // namespace weft::core
