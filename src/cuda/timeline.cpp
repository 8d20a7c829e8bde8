#include "cuda/timeline.hpp"

#include "support/threads.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace weft::cuda {
namespace {

using namespace std::chrono_literals;

/// Waking from a sleep takes some 50 microseconds, which is little only beside a wait of this length. Yielding
/// meanwhile would, on a busy machine, lose the core for a whole time slice.
constexpr auto spinTime = 6ms;
/// After that, a wait sleeps for this fraction of the time that it has lasted, and so overshoots by no more.
constexpr int napDivisor = 64;
constexpr auto longestNap = 5ms;

std::atomic_ref<Timeline::Mark> wordAt(const core::Allocation& counter) {
    return std::atomic_ref(*reinterpret_cast<Timeline::Mark*>(core::pointerTo(counter.address())));
}

/// `glance` is cheap, while `reached` asks the driver and so learns of faults.
void waitUntil(auto glance, auto reached) {
    const auto start = std::chrono::steady_clock::now();
    while (!glance()) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited < spinTime)
            relax();
        else if (reached())
            return;
        else
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / napDivisor, longestNap));
    }
}

bool isDone(Status query) {
    if (query != Status::NotReady)
        check(query, "run a command, and is lost to this process");
    return query == Status::Success;
}

class PlainFence final : public core::Fence {
public:
    explicit PlainFence(std::shared_ptr<Timeline> timeline)
        : timeline_(std::move(timeline)), mark_(timeline_->mark()) {}

    bool reached() override { return timeline_->reached(mark_); }
    void wait() override { timeline_->wait(mark_); }
    std::uint64_t time() override { return 0; }

private:
    std::shared_ptr<Timeline> timeline_;
    Timeline::Mark mark_;
};

class TimedFence final : public core::Fence {
public:
    TimedFence(Context& context, StreamHandle stream, Clock& clock)
        : context_(context), clock_(clock), stamp_(clock.takeEvent(), {&clock}) {
        check(driver().recordEvent(stamp_.get(), stream), "take a time stamp");
    }

    bool reached() override {
        if (!reached_) {
            const Context::Current current(context_);
            if (isDone(driver().queryEvent(stamp_.get())))
                reached_ = true;
        }
        return reached_;
    }
    void wait() override {
        const auto ask = [this] { return reached(); };
        waitUntil(ask, ask);
    }
    std::uint64_t time() override { return clock_.timeOf(stamp_.get()); }
    [[nodiscard]] EventHandle event() const { return stamp_.get(); }

private:
    struct GiveBack {
        Clock* clock;
        void operator()(EventHandle event) const { clock->giveBack(event); }
    };

    Context& context_;
    Clock& clock_;
    std::unique_ptr<OpaqueEvent, GiveBack> stamp_;
    std::atomic<bool> reached_ = false;
};

} // namespace

Timeline::Timeline(Context& context, core::Heap& pinned)
    : context_(context), counter_(pinned.allocate(sizeof(Mark))), stream_(context) {
    wordAt(counter_).store(0);
    check(driver().createStream(stream_.out(), nonBlockingStream), "create a stream");
}

Timeline::~Timeline() {
    // The GPU must not write to the counter once it has another owner.
    if (!passed(last_))
        context_.destroy(driver().awaitStream, stream_.get());
}

Timeline::Mark Timeline::mark() {
    const std::scoped_lock lock(mutex_);
    if (!unmarked_.exchange(false))
        return last_;
    try {
        const Context::Current current(context_);
        check(driver().writeWord(stream_.get(), counter_.address(), last_ + 1, 0), "take more work");
    } catch (...) {
        unmarked_.store(true);
        throw;
    }
    return ++last_;
}

bool Timeline::passed(Mark mark) const {
    return static_cast<std::int32_t>(wordAt(counter_).load(std::memory_order_acquire) - mark) >= 0;
}

bool Timeline::reached(Mark mark) const {
    if (passed(mark))
        return true;
    const Context::Current current(context_);
    return isDone(driver().queryStream(stream_.get()));
}

void Timeline::wait(Mark mark) const {
    waitUntil([&] { return passed(mark); }, [&] { return reached(mark); });
}

std::shared_ptr<core::Fence> makeFence(std::shared_ptr<Timeline> timeline) {
    return std::make_shared<PlainFence>(std::move(timeline));
}

std::shared_ptr<core::Fence> makeTimedFence(Timeline& timeline, Clock& clock) {
    return std::make_shared<TimedFence>(timeline.context(), Timeline::Issuing(timeline).stream(), clock);
}

EventHandle eventOf(const core::Fence& timed) {
    return static_cast<const TimedFence&>(timed).event();
}

} // namespace weft::cuda
