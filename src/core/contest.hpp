#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>

namespace weft::core {

/// Times a rival variant against the best so far, on real launches.
class Contest {
public:
    enum class Verdict : std::uint8_t { Open, Holder, Rival };

    /// Only launches of the same `kind` are compared.
    Verdict record(bool rival, std::uint64_t kind, std::chrono::nanoseconds time);

private:
    struct Times {
        /// Noise only ever adds time.
        std::chrono::nanoseconds least = std::chrono::nanoseconds::max();
        unsigned count = 0;
    };

    std::map<std::uint64_t, std::array<Times, 2>> times_;
    unsigned launches_ = 0;
};

} // namespace weft::core
