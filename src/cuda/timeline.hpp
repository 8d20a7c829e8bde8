#pragma once

#include "core/stream.hpp"
#include "cuda/clock.hpp"

namespace weft::cuda {

/// A CUDA stream that counts its marks in a word of pinned memory. Watching that word takes none of the CUDA driver's
/// locks, so a thread that waits does not slow one that launches. Thread-safe.
class Timeline {
public:
    using Mark = std::uint32_t;

    /// The context must be current, here and in mark().
    Timeline(Context& context, core::Heap& pinned);
    ~Timeline();

    [[nodiscard]] Context& context() const { return context_; }
    [[nodiscard]] StreamHandle stream() const { return stream_.get(); }

    /// Marks the end of the work issued so far.
    Mark mark();
    /// These two throw if the GPU has faulted.
    [[nodiscard]] bool reached(Mark mark) const;
    void wait(Mark mark) const;

private:
    [[nodiscard]] bool passed(Mark mark) const;

    Context& context_;
    core::Allocation counter_;
    OwnedStream stream_;
    std::mutex mutex_;
    Mark last_ = 0;
};

/// The end of the work issued so far, as core sees it. The context must be current.
std::shared_ptr<core::Fence> makeFence(std::shared_ptr<Timeline> timeline);
std::shared_ptr<core::Fence> makeTimedFence(const Timeline& timeline, Clock& clock);
EventHandle eventOf(const core::Fence& timed);

} // namespace weft::cuda
