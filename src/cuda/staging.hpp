#pragma once

#include "cuda/timeline.hpp"

#include <vector>

namespace weft::cuda {

/// Cuts a copy into boxes of at most `limit` bytes, in order.
std::vector<core::Copy> cut(const core::Copy& copy, std::size_t limit);

/// Moves data between ordinary host memory and the GPU through pinned buffers: several cores fill or drain one buffer
/// while the GPU works on another. Thread-safe.
class Staging {
public:
    explicit Staging(core::Heap& pinned) : pinned_(pinned) {}

    /// Returns when the copy is done.
    void copy(const core::Copy& copy, Timeline& timeline);

private:
    class Buffer;

    core::Heap& pinned_;
    std::mutex mutex_;
    /// Kept for good, since pinning a buffer takes longer than many transfers through it.
    std::vector<core::Allocation> spares_;
};

} // namespace weft::cuda
