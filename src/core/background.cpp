#include "core/background.hpp"

#include "support/fork.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace weft::core {
namespace {

constexpr int lowPriority = 10;

std::array<std::mutex, 2> turns;
std::atomic<bool> coreTaken = false;

} // namespace

void buildInBackground(Urgency urgency, std::function<void()> build) {
    startThread("weft-tune", [urgency, build = std::move(build)] {
        const bool soon = urgency == Urgency::Soon;
        // On Linux this affects the calling thread alone.
        std::ignore = nice(soon ? 0 : lowPriority);
        const ForkGuard guard;
        const std::scoped_lock lock(turns[soon ? 0 : 1]);
        if (soon)
            coreTaken = true;
        build();
        if (soon)
            coreTaken = false;
    });
}

bool buildHasCore() {
    return coreTaken.load(std::memory_order_relaxed);
}

} // namespace weft::core
