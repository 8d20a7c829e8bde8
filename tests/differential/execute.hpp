#pragma once

#include "host/device.hpp"
#include "interpret.hpp"

namespace differential {

/// The sub-group size that `expected` assumes. A kernel that gets another one is interpreted again.
constexpr size_t usualSubGroupSize = 8;

struct Outcome {
    enum Kind { Passed, Skipped, WrongResult, Error, Crashed, TimedOut };

    Kind kind = Passed;
    std::string detail = {};

    bool failed() const { return kind > Skipped; }
};

/// Builds and runs the program on the device, and compares all that it wrote.
Outcome execute(const host::Device& device, const Program& program, const Results& expected);

} // namespace differential
