#include "core/event.hpp"

#include "core/command.hpp"
#include "support/threads.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace weft::core {

/// A watcher publishes this and then reads the status; advance() writes the status and then looks for this. So at
/// least one of the two sees the other.
struct Event::Watchers {
    struct Call {
        cl_int status;
        Callback function;
        void* userData;
    };

    std::mutex mutex;
    /// Highest status first, which is the order in which they fall due.
    std::vector<Call> calls;
    std::vector<Ref<Command>> dependants;
    std::atomic<bool> sleepers = false;
};

Event::~Event() {
    delete watchers_.load(std::memory_order_relaxed);
}

Command* Event::command() {
    return type_ == CL_COMMAND_USER ? nullptr : static_cast<Command*>(this);
}

Event::Watchers& Event::watchers() {
    Watchers* existing = watchers_.load();
    if (existing)
        return *existing;
    auto fresh = std::make_unique<Watchers>();
    return watchers_.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

cl_int Event::wait() {
    if (!done()) {
        watchers().sleepers.store(true);
        expedite();
        for (cl_int seen = status(); seen > CL_COMPLETE; seen = status())
            sleepOn(status_, seen);
    }
    return status();
}

void Event::addCallback(cl_int status, Callback function, void* userData) {
    // Once it is listed, another thread may call the function, which may release the application's reference.
    const Ref<Event> self(this);
    Watchers& all = watchers();
    std::unique_lock lock(all.mutex);
    const cl_int present = this->status();
    if (present > status) {
        const auto later = std::ranges::upper_bound(all.calls, status, std::greater(), &Watchers::Call::status);
        all.calls.insert(later, {status, function, userData});
        lock.unlock();
        expedite();
    } else {
        lock.unlock();
        function(handle(), present < 0 ? present : status, userData);
    }
}

void Event::addDependant(Command& dependant) {
    if (done())
        return;
    {
        Watchers& all = watchers();
        const std::scoped_lock lock(all.mutex);
        if (done())
            return;
        all.dependants.emplace_back(&dependant);
        dependant.holdBack();
    }
    expedite();
}

void Event::advance(cl_int status) {
    status_.store(status);
    Watchers* all = watchers_.load();
    if (!all) [[likely]]
        return;

    std::vector<Watchers::Call> due;
    std::vector<Ref<Command>> dependants;
    {
        const std::scoped_lock lock(all->mutex);
        if (status <= CL_COMPLETE) {
            due.swap(all->calls);
            dependants.swap(all->dependants);
        } else {
            const auto later = std::ranges::upper_bound(all->calls, status, std::greater(), &Watchers::Call::status);
            due.assign(all->calls.begin(), later);
            all->calls.erase(all->calls.begin(), later);
        }
    }
    if (status <= CL_COMPLETE && all->sleepers.load())
        wakeOn(status_);
    for (const Ref<Command>& dependant : dependants)
        dependant->letGo();
    for (const Watchers::Call& call : due)
        call.function(handle(), status < 0 ? status : call.status, call.userData);
}

bool UserEvent::finish(cl_int status) {
    if (finished_.test_and_set())
        return false;
    // A callback may release the application's reference.
    const Ref<Event> self(this);
    advance(status);
    return true;
}

} // namespace weft::core
