// The program binary that applications store. docs/binary-format.md describes it.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>

namespace weft::core {

class Binary {
public:
    /// No binary: it has no bytes.
    Binary() = default;
    Binary(cl_program_binary_type type, std::string_view bitcode);

    /// Throws CL_INVALID_BINARY.
    static Binary parse(std::string_view bytes);

    [[nodiscard]] cl_program_binary_type type() const { return type_; }
    /// Neutral bitcode, before built-ins are linked.
    [[nodiscard]] std::string_view bitcode() const { return bytes().substr(bitcodeStart_, bitcodeBytes_); }
    [[nodiscard]] std::string_view bytes() const { return bytes_; }

private:
    cl_program_binary_type type_ = CL_PROGRAM_BINARY_TYPE_NONE;
    std::string bytes_;
    std::size_t bitcodeStart_ = 0;
    std::size_t bitcodeBytes_ = 0;
};

} // namespace weft::core
