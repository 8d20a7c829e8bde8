#include "cuda/clock.hpp"

#include "support/clock.hpp"

#include <cmath>

namespace weft::cuda {
namespace {

/// A float resolves two seconds to about 0.1 microseconds.
constexpr std::uint64_t anchorLifetime = 2'000'000'000;

} // namespace

EventHandle Clock::takeEvent() {
    if (const std::scoped_lock lock(sparesMutex_); spareCount_ > 0)
        return spares_[--spareCount_];
    EventHandle event = nullptr;
    check(driver().createEvent(&event, 0), "create an event");
    return event;
}

void Clock::giveBack(EventHandle event) noexcept {
    const std::scoped_lock lock(sparesMutex_);
    if (spareCount_ < spares_.size())
        spares_[spareCount_++] = event;
    else
        context_.destroy(driver().destroyEvent, event);
}

std::uint64_t Clock::timeOf(EventHandle event) {
    const Context::Current current(context_);
    const std::scoped_lock lock(mutex_);
    if (!anchorTime_ || nanoseconds() - *anchorTime_ > anchorLifetime)
        renewAnchor();
    float milliseconds = 0;
    const auto read = [&] { return driver().elapsedMilliseconds(&milliseconds, anchor_.get(), event); };
    if (read() != Status::Success) {
        check(driver().awaitEvent(event), "read a time stamp");
        check(read(), "read a time stamp");
    }
    return *anchorTime_ + std::llround(double{milliseconds} * 1e6);
}

void Clock::renewAnchor() {
    if (!stream_.get())
        check(driver().createStream(stream_.out(), nonBlockingStream), "create a stream");
    if (!anchor_.get())
        check(driver().createEvent(anchor_.out(), 0), "create an event");
    // A slow round trip leaves the anchor's time vague; the first on an idle stream often is.
    constexpr std::uint64_t quickTrip = 20'000;
    for (unsigned attempt = 0; attempt < 4; ++attempt) {
        const std::uint64_t sent = nanoseconds();
        check(driver().recordEvent(anchor_.get(), stream_.get()), "take a time stamp");
        Status status = Status::NotReady;
        while (status == Status::NotReady && nanoseconds() - sent < quickTrip)
            status = driver().queryEvent(anchor_.get());
        check(status == Status::NotReady ? driver().awaitEvent(anchor_.get()) : status, "take a time stamp");
        anchorTime_ = nanoseconds();
        if (*anchorTime_ - sent < quickTrip)
            break;
    }
}

} // namespace weft::cuda
