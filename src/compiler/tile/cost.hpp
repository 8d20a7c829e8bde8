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

/// Is told what an instruction takes of a whole tile's work, over all its rounds, and whether it runs under a mask.
using CostObserver = llvm::function_ref<void(const llvm::Instruction&, double cycles, bool masked)>;

/// Weighs what a larger tile gains, in shared work and hidden latency, against registers spilled and lanes idle.
Cost estimateCost(const Shapes& shapes, const Profile& profile, const Machine& machine,
                  CostObserver observer = nullptr);

} // namespace weft::compiler
