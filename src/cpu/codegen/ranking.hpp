#pragma once

#include "cpu/codegen/plan.hpp"

#include <utility>
#include <vector>

namespace weft::cpu {

/// Plans, each with its forecast in cycles for one work-item.
using Ranking = std::vector<std::pair<double, Plan>>;

/// Puts the best forecast first, and then the rivals that are worth timing. The model errs alike for similar plans,
/// so each that has been chosen makes room for those of other kinds.
void orderForTrial(Ranking& ranked);

} // namespace weft::cpu
