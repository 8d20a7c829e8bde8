// Builds that no launch waits for.
#pragma once

#include <cstdint>
#include <functional>

namespace weft::core {

enum class Urgency : std::uint8_t {
    /// Kernels are running on slow code meanwhile, so it takes a core from them.
    Soon,
    /// It may gain nothing, so it runs at low priority.
    Sometime,
};

/// Runs `build`, which must not throw, on a thread of its own. Builds of one urgency take turns.
/// Throws std::system_error if no thread can be started.
void buildInBackground(Urgency urgency, std::function<void()> build);

/// Whether a build has taken a core. A worker that had to share it would hold up every launch by a time slice.
bool buildHasCore();

} // namespace weft::core
