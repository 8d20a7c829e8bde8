#pragma once

#include "compiler/pipeline.hpp"

namespace weft::cpu {

/// How one candidate differs from the tuned variant.
struct Trial {
    /// Threads that contend for atomics can be slower together than alone.
    bool fewThreads = false;
    /// Gathering sums costs more than it saves where few go to the same address.
    bool immediateSums = false;
    /// floatN are split where the tuned variant keeps them whole, or the other way round.
    bool otherComponents = false;
    /// How many plans with better forecasts to skip.
    unsigned rank = 0;

    /// The choices that no forecast covers come first, where `tuned` leaves them open, and then the other plans.
    static Trial of(const compiler::Variant& variant, const compiler::Body& tuned, bool defersSums);
};

} // namespace weft::cpu
