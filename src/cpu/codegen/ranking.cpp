#include "cpu/codegen/ranking.hpp"

#include <llvm/IR/Function.h>

namespace weft::cpu {
using namespace llvm;
namespace {

/// A tile forecast to be this much slower than the best is not worth timing.
constexpr double rivalMargin = 2.2;
constexpr double samenessPenalty = 1.25;
/// In fewer instructions than this, the order hardly matters.
constexpr unsigned worthOrdering = 48;

/// Only timing tells which order of instructions is better, so the best plan competes with itself.
void offerOtherOrder(Ranking& ranked) {
    auto [cycles, plan] = *min_element(ranked, less_first());
    plan.keepsOrder = !plan.keepsOrder;
    if (plan.tile().items() > 2 && plan.body->getInstructionCount() >= worthOrdering)
        ranked.emplace_back(cycles * samenessPenalty, plan);
}

} // namespace

void orderForTrial(Ranking& ranked) {
    offerOtherOrder(ranked);
    const double best = min_element(ranked, less_first())->first;
    erase_if(ranked, [&](const auto& entry) { return entry.first > rivalMargin * best; });
    const auto kindOf = [items = min_element(ranked, less_first())->second.tile().items()](const Plan& plan) {
        return std::tuple(plan.body, plan.tile().width == 1, plan.keepsOrder, plan.tile().items() < items);
    };
    for (auto next = ranked.begin(); next != ranked.end(); ++next) {
        std::iter_swap(next, std::min_element(next, ranked.end(), less_first()));
        for (auto& [cycles, plan] : make_range(next + 1, ranked.end()))
            cycles *= kindOf(plan) == kindOf(next->second) ? samenessPenalty : 1;
    }
}

} // namespace weft::cpu
