// The timeline that WEFT_TRACE asks for. docs/tracing.md describes its events.
#pragma once

#include "support/clock.hpp"

#include <CL/cl.h>

#include <cstdint>
#include <string_view>

namespace weft::core {
class Action;
class Command;
} // namespace weft::core

namespace weft::core::trace {

/// Opens the file, if one is asked for.
bool start() noexcept;

inline bool enabled() {
    static const bool started = start();
    return started;
}

/// Adds a command that has its times. A marker has no action.
void record(const Command& command, const Action* action, cl_int status) noexcept;

/// Adds its own lifetime to the calling thread's track.
class Span {
public:
    /// The texts must outlive the span.
    struct Description {
        std::string_view category;
        std::string_view step;
        std::string_view kernel = {};
        std::string_view options = {};
        std::uint64_t bytes = 0;
    };

    explicit Span(const Description& description) : description_(description), start_(enabled() ? nanoseconds() : 0) {}
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
        if (start_ != 0)
            finish();
    }

private:
    void finish() const noexcept;

    Description description_;
    std::uint64_t start_;
};

} // namespace weft::core::trace
