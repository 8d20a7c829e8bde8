// Whole files, for the weft command. Failures throw std::system_error, with the path and the cause.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weft {

/// "-" is standard input.
std::string readFile(const std::string& path, std::size_t mostBytes = std::size_t{256} << 20);

/// "-" is standard output.
void writeFile(const std::string& path, std::string_view contents);

} // namespace weft
