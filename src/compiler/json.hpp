#pragma once

#include <string>
#include <string_view>

namespace weft::compiler {

/// Any bytes as a JSON string, quotes included. What is not UTF-8 becomes the replacement character.
std::string jsonString(std::string_view text);

} // namespace weft::compiler
