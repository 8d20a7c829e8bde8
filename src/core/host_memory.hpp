// The host's own memory: allocation, and copies and fills that use several cores when they are large.
#pragma once

#include "core/heap.hpp"
#include "core/stream.hpp"

namespace weft::core {

/// Large blocks are in huge pages.
Heap& hostHeap();

/// Both sides are host memory, whatever the direction says. At most `threads` take part, the caller among them.
void copyOnHost(const Copy& copy, unsigned threads);
void fillOnHost(const Fill& fill, unsigned threads);

} // namespace weft::core
