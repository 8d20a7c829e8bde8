#include "core/contest.hpp"

#include <algorithm>

namespace weft::core {
namespace {

constexpr unsigned closeRounds = 5;
constexpr unsigned clearRounds = 2;
constexpr double clearRatio = 1.3;
constexpr double winningRatio = 0.96;
/// Launches that are never alike cannot be compared.
constexpr unsigned launchLimit = 200;

} // namespace

Contest::Verdict Contest::record(bool rival, std::uint64_t kind, std::chrono::nanoseconds time) {
    Times& own = times_[kind][rival ? 1 : 0];
    own = {.least = std::min(own.least, time), .count = own.count + 1};

    std::chrono::duration<double> holderTotal{};
    std::chrono::duration<double> rivalTotal{};
    unsigned rounds = 0;
    for (const auto& [each, sides] : times_) {
        const unsigned matched = std::min(sides[0].count, sides[1].count);
        if (matched == 0)
            continue;
        holderTotal += sides[0].least;
        rivalTotal += sides[1].least;
        rounds += matched;
    }
    const double ratio = rounds > 0 ? rivalTotal / holderTotal : 1;
    const bool clear = ratio > clearRatio || ratio < 1 / clearRatio;
    if (rounds >= (clear ? clearRounds : closeRounds) * times_.size() || ++launches_ >= launchLimit)
        return ratio < winningRatio ? Verdict::Rival : Verdict::Holder;
    return Verdict::Open;
}

} // namespace weft::core
