#pragma once

#include "support/function_ref.hpp"

#include <cstdint>

namespace weft::core {

/// Does the units from `begin` up to `end`.
using RangeBody = FunctionRef<void(std::uint64_t begin, std::uint64_t end)>;

/// Calls `body` on ranges that cover `units` exactly, from at most `threads` threads, the caller among them.
/// A thread starts on the share that it had last time, whose data may still be in its cache, and then takes from the
/// others' shares. If `body` throws, the first exception is passed on. Each thread calls `leave` after its last range.
void parallelFor(std::uint64_t units, unsigned threads, RangeBody body, FunctionRef<void()> leave = [] {});

/// The same, but units start one at a time and in rising order.
void parallelForInOrder(std::uint64_t units, unsigned threads, RangeBody body);

} // namespace weft::core
