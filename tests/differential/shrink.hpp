#pragma once

#include "program.hpp"

#include <chrono>

namespace differential {

/// Makes the program smaller in one of the possible ways, counted from 0. Returns false if there are not that many.
bool applyEdit(Program& program, size_t edit);

/// Applies edits that keep the program defined and failing, and tells `applied` of each.
void shrink(Program& program, const std::function<bool(const Program&)>& stillFails,
            const std::function<void(size_t)>& applied, std::chrono::seconds timeLimit);

} // namespace differential
