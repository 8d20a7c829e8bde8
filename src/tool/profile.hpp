#pragma once

#include <string>

namespace weft::tool {

/// Tables of the time in each kernel, transfer and step of building, from a trace. Throws if it is not one.
std::string profileOf(const std::string& tracePath);

} // namespace weft::tool
