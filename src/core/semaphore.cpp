#include "core/semaphore.hpp"

namespace weft::core {

Semaphore::~Semaphore() {
    for (const Ref<UserEvent>& standIn : awaited_)
        standIn->finish(CL_INVALID_SEMAPHORE_KHR);
}

bool Semaphore::signalled() const {
    std::unique_lock lock(mutex_);
    const Ref<Event> first = signals_.empty() ? Ref<Event>() : signals_.front();
    // Polling may run callbacks.
    lock.unlock();
    return first && first->poll() == CL_COMPLETE;
}

void Semaphore::addSignal(Event& signal) {
    std::unique_lock lock(mutex_);
    if (awaited_.empty()) {
        signals_.emplace_back(&signal);
        return;
    }
    Ref<UserEvent> standIn = std::move(awaited_.front());
    awaited_.pop_front();
    lock.unlock();
    const auto forward = [](cl_event, cl_int status, void* held) {
        Ref<UserEvent>::adopt(static_cast<UserEvent*>(held))->finish(status);
    };
    signal.addCallback(CL_COMPLETE, forward, standIn.detach());
}

Ref<Event> Semaphore::takeSignal() {
    const std::scoped_lock lock(mutex_);
    if (signals_.empty())
        return awaited_.emplace_back(make<UserEvent>(context()));
    Ref<Event> signal = std::move(signals_.front());
    signals_.pop_front();
    return signal;
}

} // namespace weft::core
