#include "support/log.hpp"

#include "support/settings.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace weft {

bool logging(std::string_view topic) {
    const std::string& topics = settings().log;
    return topics == "all" || topics.find(topic) != std::string::npos;
}

void logLine(fmt::string_view format, fmt::format_args arguments) {
    const std::string line = "weft: " + fmt::vformat(format, arguments) + '\n';
    static_cast<void>(std::fputs(line.c_str(), stderr));
}

} // namespace weft
