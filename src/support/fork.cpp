#include "support/fork.hpp"

#include "support/threads.hpp"

#include <mutex>
#include <pthread.h>
#include <vector>

namespace weft {
namespace {

/// A kernel may run for hours, and most children only call exec.
constexpr std::uint64_t waitLimit = 5'000'000'000;

struct Handler {
    std::function<void()> before;
    std::function<void(bool)> after;
};

std::mutex handlersMutex;
std::vector<Handler> handlers;
alignas(64) std::atomic<std::int32_t> forking = 0;
alignas(64) std::atomic<int> guardedThreads = 0;
thread_local int depth = 0;

void beforeFork() {
    // One fork at a time.
    while (forking.exchange(1) != 0)
        sleepOn(forking, 1);
    const std::uint64_t deadline = nanoseconds() + waitLimit;
    while (guardedThreads.load() > (depth != 0 ? 1 : 0) && nanoseconds() < deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    handlersMutex.lock();
    for (const Handler& handler : handlers)
        handler.before();
}

void afterFork(bool inChild) {
    for (const Handler& handler : handlers)
        handler.after(inChild);
    handlersMutex.unlock();
    if (inChild)
        guardedThreads.store(depth != 0 ? 1 : 0);
    forking.store(0);
    wakeOn(forking);
}

void install() {
    [[maybe_unused]] static const int installed =
        pthread_atfork(beforeFork, [] { afterFork(false); }, [] { afterFork(true); });
}

} // namespace

ForkGuard::ForkGuard() {
    if (depth++ != 0)
        return;
    install();
    for (guardedThreads.fetch_add(1); forking.load() != 0; guardedThreads.fetch_add(1)) {
        guardedThreads.fetch_sub(1);
        sleepOn(forking, 1);
    }
}

ForkGuard::~ForkGuard() {
    if (--depth == 0)
        guardedThreads.fetch_sub(1);
}

bool ForkGuard::awaited() {
    return forking.load(std::memory_order_relaxed) != 0;
}

void onFork(std::function<void()> before, std::function<void(bool inChild)> after) {
    install();
    const std::scoped_lock lock(handlersMutex);
    handlers.push_back({std::move(before), std::move(after)});
}

} // namespace weft
