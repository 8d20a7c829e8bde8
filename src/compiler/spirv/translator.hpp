#pragma once

#include <string>
#include <string_view>

namespace weft::compiler {

inline constexpr std::size_t spirvHeaderWords = 5;

/// The translator's bitcode for a valid module. If it fails, throws CL_BUILD_PROGRAM_FAILURE with what it printed.
std::string runTranslator(std::string_view spirv);

} // namespace weft::compiler
