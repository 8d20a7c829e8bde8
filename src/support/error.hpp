#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace weft {

/// A failure with its OpenCL error code and a one-line cause. The C boundary turns it into a return value.
class Error : public std::runtime_error {
public:
    Error(cl_int code, const std::string& cause) : std::runtime_error(cause), code_(code) {}

    [[nodiscard]] cl_int code() const noexcept { return code_; }

private:
    cl_int code_;
};

/// The name of an error code, such as "CL_INVALID_VALUE".
std::string errorName(cl_int code);

/// What the exception being handled means to the application.
Error currentError();

[[noreturn]] void throwError(cl_int code, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
[[noreturn]] void fail(cl_int code, fmt::format_string<const Args&...> format, const Args&... arguments) {
    throwError(code, format, fmt::make_format_args(arguments...));
}

/// Fails unless `condition` holds. The message is formatted only on failure.
template <typename... Args>
void require(bool condition, cl_int code, fmt::format_string<const Args&...> format, const Args&... arguments) {
    if (!condition) [[unlikely]]
        fail(code, format, arguments...);
}

} // namespace weft
