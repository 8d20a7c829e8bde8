#pragma once

#include "program.hpp"

namespace differential {

/// With control flow as jumps, a work-item can stop at a barrier and go on later.
struct Instruction {
    enum Kind { Evaluate, Jump, JumpIfEqual, Stop };

    Kind kind;
    const Expr* expression = nullptr;
    Scalar value = 0;
    size_t target = 0;
    /// The barrier or sub-group call of a Stop; none where the work-item ends.
    const Statement* statement = nullptr;
};

/// The instructions point into `body`. Throws Undefined for a jump to nowhere.
std::vector<Instruction> flatten(const Block& body);

} // namespace differential
