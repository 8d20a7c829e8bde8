#pragma once

#include "core/stream.hpp"
#include "cuda/clock.hpp"

#include <atomic>

namespace weft::cuda {

/// A CUDA stream that counts its marks in a word of pinned memory. Watching that word takes none of the CUDA driver's
/// locks, so a thread that waits does not slow one that launches. Thread-safe.
class Timeline {
public:
    using Mark = std::uint32_t;

    /// The scope in which the stream is given work, which the next mark after it covers.
    class Issuing {
    public:
        explicit Issuing(Timeline& timeline) : timeline_(timeline), current_(timeline.context_) {}
        Issuing(const Issuing&) = delete;
        Issuing& operator=(const Issuing&) = delete;
        ~Issuing() { timeline_.unmarked_.store(true); }

        [[nodiscard]] StreamHandle stream() const { return timeline_.stream_.get(); }

    private:
        Timeline& timeline_;
        Context::Current current_;
    };

    /// The context must be current.
    Timeline(Context& context, core::Heap& pinned);
    ~Timeline();

    [[nodiscard]] Context& context() const { return context_; }

    /// Marks the end of the work issued so far. With no work since the last mark, it is that one, and costs nothing.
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
    std::atomic<bool> unmarked_ = false;
};

/// The end of the work issued so far, as core sees it.
std::shared_ptr<core::Fence> makeFence(std::shared_ptr<Timeline> timeline);
std::shared_ptr<core::Fence> makeTimedFence(Timeline& timeline, Clock& clock);
EventHandle eventOf(const core::Fence& timed);

} // namespace weft::cuda
