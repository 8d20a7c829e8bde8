// The program binary that applications store. docs/binary-format.md describes it.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>

namespace weft::core {

struct Binary {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    /// Neutral bitcode, before built-ins are linked.
    std::string bitcode;

    /// Throws CL_INVALID_BINARY.
    static Binary parse(std::string_view bytes);
    /// Empty if there is no binary.
    [[nodiscard]] std::string bytes() const;
};

} // namespace weft::core
