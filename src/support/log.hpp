#pragma once

#include <fmt/core.h>

#include <string_view>

namespace weft {

/// Whether WEFT_LOG names `topic`.
bool logging(std::string_view topic);

/// Writes one line to standard error.
void logLine(fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
void log(std::string_view topic, fmt::format_string<const Args&...> format, const Args&... arguments) {
    if (logging(topic))
        logLine(format, fmt::make_format_args(arguments...));
}

/// Writes a line whatever WEFT_LOG says: only for faults, and settings that cannot be honoured.
template <typename... Args>
void warn(fmt::format_string<const Args&...> format, const Args&... arguments) {
    logLine(format, fmt::make_format_args(arguments...));
}

} // namespace weft
