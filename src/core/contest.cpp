#include "core/contest.hpp"

#include <algorithm>
#include <bit>

namespace weft::core {
namespace {

constexpr unsigned closeRounds = 5;
constexpr unsigned clearRounds = 2;
constexpr double clearRatio = 1.3;
/// Launches that are never alike cannot be compared. This is for each entrant.
constexpr unsigned launchLimit = 100;

} // namespace

void Contest::record(unsigned entrant, std::uint64_t kind, std::chrono::nanoseconds time) {
    Times& own = times_.try_emplace(kind, std::bit_width(rivals_)).first->second.at(entrant);
    own = {.least = std::min(own.least, time), .count = own.count + 1};
    ++launches_;
}

Contest::Standing Contest::standing(unsigned rival) const {
    std::chrono::duration<double> holderTotal{};
    std::chrono::duration<double> rivalTotal{};
    unsigned rounds = 0;
    for (const auto& [kind, sides] : times_) {
        const unsigned matched = std::min(sides[0].count, sides[rival].count);
        if (matched == 0)
            continue;
        holderTotal += sides[0].least;
        rivalTotal += sides[rival].least;
        rounds += matched;
    }
    return {.ratio = rounds > 0 ? rivalTotal / holderTotal : 1, .rounds = rounds};
}

Contest::Entrants Contest::undecided() const {
    if (launches_ >= launchLimit * (std::popcount(rivals_) + 1))
        return 0;
    Entrants open = 0;
    for (Entrants rest = rivals_; rest != 0; rest &= rest - 1) {
        const auto [ratio, rounds] = standing(std::countr_zero(rest));
        const bool clear = ratio > clearRatio || ratio < 1 / clearRatio;
        if (rounds < (clear ? clearRounds : closeRounds) * times_.size())
            open |= rest & -rest;
    }
    return open;
}

unsigned Contest::leader(double winningRatio) const {
    unsigned leader = 0;
    double least = winningRatio;
    for (Entrants rest = rivals_; rest != 0; rest &= rest - 1) {
        if (const double ratio = standing(std::countr_zero(rest)).ratio; ratio < least) {
            least = ratio;
            leader = std::countr_zero(rest);
        }
    }
    return leader;
}

} // namespace weft::core
