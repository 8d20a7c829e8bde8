#pragma once

#include "compiler/tile/profile.hpp"
#include "compiler/tile/shapes.hpp"

namespace weft::compiler {

/// A rough forecast for one tiling on a CPU.
struct Cost {
    double cyclesPerItem = 0;
    /// Machine instructions in the code.
    double size = 0;
};

/// Weighs what a larger tile gains, in shared work and hidden latency, against registers spilled and lanes idle.
Cost estimateCost(const Shapes& shapes, const Profile& profile, const Machine& machine);

} // namespace weft::compiler
