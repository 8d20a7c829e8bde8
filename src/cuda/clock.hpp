#pragma once

#include "cuda/context.hpp"

#include <optional>

namespace weft::cuda {

/// Puts the GPU's time stamps on the host's clock. CUDA gives only the difference between two events, as a float, so
/// it is taken to an anchor whose time is known, and the anchor is renewed before precision is lost.
class Clock {
public:
    explicit Clock(Context& context) : context_(context), stream_(context), anchor_(context) {}

    /// An event to record, which is quicker to reuse than to create. The context must be current.
    EventHandle takeEvent();
    void giveBack(EventHandle event) noexcept;

    /// When a completed event was reached.
    std::uint64_t timeOf(EventHandle event);

private:
    void renewAnchor();

    Context& context_;
    std::mutex mutex_;
    OwnedStream stream_;
    OwnedEvent anchor_;
    std::optional<std::uint64_t> anchorTime_;

    std::mutex sparesMutex_;
    std::array<EventHandle, 256> spares_{};
    std::size_t spareCount_ = 0;
};

} // namespace weft::cuda
