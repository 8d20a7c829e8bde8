#pragma once

#include "core/event.hpp"
#include "support/newer_api.hpp"

#include <deque>
#include <mutex>
#include <span>
#include <vector>

namespace weft::core {

/// A binary semaphore. Its nth wait depends on its nth signal, in the order in which they were enqueued, so both are
/// ordinary commands and no thread ever blocks on it.
class Semaphore final : public ContextObject<cl_semaphore_khr, CL_INVALID_SEMAPHORE_KHR> {
public:
    Semaphore(Context& context, Device& device, std::vector<cl_properties> properties)
        : ContextObject(context), device_(device), properties_(std::move(properties)) {}
    /// Fails the waits that no signal can reach any more.
    ~Semaphore() override;

    [[nodiscard]] Device& device() const { return device_; }
    [[nodiscard]] std::span<const cl_properties> properties() const { return properties_; }
    /// Whether a signal has completed that no wait has taken.
    [[nodiscard]] bool signalled() const;

    /// The end of `signal` signals it.
    void addSignal(Event& signal);
    /// The event that the next wait must depend on.
    Ref<Event> takeSignal();

private:
    Device& device_;
    std::vector<cl_properties> properties_;

    /// One of the two lists is always empty.
    mutable std::mutex mutex_;
    std::deque<Ref<Event>> signals_;
    /// Stand-ins for signals that were waited for before they were enqueued.
    std::deque<Ref<UserEvent>> awaited_;
};

} // namespace weft::core
