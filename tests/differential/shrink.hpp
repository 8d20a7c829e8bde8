#pragma once

#include "program.hpp"

#include <chrono>

namespace differential {

/// Makes the program smaller in one of the possible ways, counted from 0. Returns false if there are not that many.
bool applyEdit(Program& program, size_t edit);

/// Applies edits that keep the program defined and failing, and returns them in order.
std::vector<size_t> shrink(Program& program, const std::function<bool(const Program&)>& stillFails,
                           std::chrono::seconds timeLimit);

} // namespace differential
