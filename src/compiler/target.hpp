#pragma once

namespace weft::compiler {

/// What the target-neutral steps must know about a device.
struct Target {
    unsigned subGroupWidth = 1;
    bool gpu = false;
    /// Whether a fused multiply-add is one instruction.
    bool fma = true;
};

} // namespace weft::compiler
