#include "support/error.hpp"

#include <fmt/format.h>

namespace weft {

void throwError(cl_int code, fmt::string_view format, fmt::format_args arguments) {
    throw Error(code, fmt::vformat(format, arguments));
}

} // namespace weft
