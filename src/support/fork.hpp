// Keeps Weft usable in both processes after fork(). The child has only the thread that forked, so no other may be half
// way through anything at that moment.
#pragma once

#include <functional>

namespace weft {

/// While one exists, a fork on another thread waits, for a few seconds at most. They may nest.
class ForkGuard {
public:
    ForkGuard();
    ForkGuard(const ForkGuard&) = delete;
    ForkGuard& operator=(const ForkGuard&) = delete;
    ~ForkGuard();

    /// Whether a fork is waiting, so that work that can stop early should.
    static bool awaited();
};

/// Calls `before` at every fork from now on, once the guards are gone, and then `after` in both processes.
void onFork(std::function<void()> before, std::function<void(bool inChild)> after);

} // namespace weft
