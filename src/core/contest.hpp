#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

namespace weft::core {

/// Times rival variants against the best so far, on real launches. The holder is entrant 0.
class Contest {
public:
    /// One bit for each entrant.
    using Entrants = std::uint32_t;

    explicit Contest(Entrants rivals = 0) : rivals_(rivals) {}

    /// Only launches of the same `kind` are compared.
    void record(unsigned entrant, std::uint64_t kind, std::chrono::nanoseconds time);
    /// The rivals that need more launches.
    [[nodiscard]] Entrants undecided() const;
    /// A rival leads only with less than `winningRatio` of the holder's time.
    [[nodiscard]] unsigned leader(double winningRatio) const;

private:
    struct Times {
        /// Noise only ever adds time.
        std::chrono::nanoseconds least = std::chrono::nanoseconds::max();
        unsigned count = 0;
    };

    struct Standing {
        /// The rival's time over the holder's.
        double ratio = 1;
        unsigned rounds = 0;
    };

    [[nodiscard]] Standing standing(unsigned rival) const;

    Entrants rivals_;
    std::map<std::uint64_t, std::vector<Times>> times_;
    unsigned launches_ = 0;
};

} // namespace weft::core
