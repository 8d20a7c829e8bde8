#include "core/background.hpp"

#include "support/fork.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace weft::core {
namespace {

constexpr int lowPriority = 10;

std::array<std::mutex, 2> turns;
std::atomic<bool> coreTaken = false;

/// A fork waits for the builds that are under way or queued, so that the child gets their code. If that wait runs out,
/// the child has none of their threads, and must not keep what they held.
void forgetBuildsInChildren() {
    static std::once_flag once;
    std::call_once(once, [] {
        const auto after = [](bool inChild) {
            if (inChild) {
                std::construct_at(&turns);
                coreTaken = false;
            }
        };
        onFork([] {}, after);
    });
}

} // namespace

void buildInBackground(Urgency urgency, std::function<void()> build) {
    startThread("weft-tune", [urgency, build = std::move(build)] {
        const bool soon = urgency == Urgency::Soon;
        // On Linux this affects the calling thread alone.
        std::ignore = nice(soon ? 0 : lowPriority);
        const ForkGuard guard;
        forgetBuildsInChildren();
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
