#include "cpu/codegen/plan.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/cost.hpp"
#include "compiler/tile/forced_tile.hpp"
#include "compiler/tile/widen.hpp"
#include "cpu/codegen/host.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

constexpr unsigned widestTile = 64;
constexpr unsigned tallestTile = 8;
/// A tile of more than one register may take this many machine instructions, which bounds the time to compile it.
constexpr double sizeBudget = 5'000;
/// Each doubling of a tile must gain about this much.
constexpr double doublingPenalty = 1.04;
/// A tile forecast to be this much slower than the best is not worth timing.
constexpr double rivalMargin = 2.2;

std::optional<Tile> forcedTile() {
    const auto forced = forcedTileSetting();
    if (!forced)
        return std::nullopt;
    return Tile{.width = std::min(bit_floor(forced->lanes * forced->copies), widestTile), .rows = forced->rows};
}

std::uint64_t groupItems(const WeftLaunch& launch) {
    return std::uint64_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
}

class Planner {
public:
    Planner(Function& region, const Variant& variant, Layout layout)
        : variant_(variant), extents_(extentsOf(variant, layout)), machine_(host().machine), tree_(region),
          trips_(estimateTripCounts(region)) {}

    [[nodiscard]] Plan planFor(const Tile& tile, bool regular) const {
        const auto extent = [&](unsigned axis) {
            return std::min<std::uint64_t>(extents_.typical[axis], Tiling::unbounded);
        };
        Tiling tiling{.tile = tile,
                      .laneExtent = static_cast<std::uint32_t>(extent(tile.laneAxis)),
                      .rowExtent = static_cast<std::uint32_t>(extent(tile.rowAxis))};
        Plan plan{.regular = std::nullopt, .general = tiling};
        plan.general.tile.width = std::min(tile.width, machine_.lanes());
        plan.general.tile.rows = 1;
        plan.general.partial = true;
        tiling.speculative = true;
        if (regular && tile.items() > 1)
            plan.regular = tiling;
        return plan;
    }

    Plan choose() {
        std::vector<std::pair<double, Plan>> ranked;
        for (const auto [laneAxis, rowAxis] : axisPairs())
            for (unsigned rows = 1; rows <= tallest(rowAxis); rows *= 2)
                for (const unsigned width : widths(laneAxis, rows))
                    consider({.width = width, .rows = rows, .laneAxis = laneAxis, .rowAxis = rowAxis}, ranked);
        consider({}, ranked);
        sort(ranked, less_first());

        const unsigned rank = std::max(variant_.candidate, 1U) - 1;
        const bool exists = rank < ranked.size() && ranked[rank].first < rivalMargin * ranked.front().first;
        Plan plan = ranked[exists ? rank : 0].second;
        plan.rival = exists && rank > 0;
        return plan;
    }

private:
    /// Private data that outlives a region is laid out along the first axis, and so are sub-groups.
    [[nodiscard]] SmallVector<std::pair<unsigned, unsigned>> axisPairs() const {
        const Cooperation& cooperation = variant_.kernel.cooperation;
        const auto& extent = extents_.typical;
        SmallVector<std::pair<unsigned, unsigned>> pairs = {{0, extent[1] > 1 || extent[2] == 1 ? 1 : 2}};
        if (!cooperation.barriers && !cooperation.subGroups)
            for (const unsigned axis : {1, 2})
                if (extent[axis] > 1)
                    pairs.emplace_back(axis, axis == 2 && extent[1] > 1 ? 1 : extent[0] > 1 ? 0 : 3 - axis);
        return pairs;
    }

    [[nodiscard]] std::uint64_t tallest(unsigned rowAxis) const {
        return variant_.tuned() ? std::min<std::uint64_t>(tallestTile, extents_.typical[rowAxis]) : 1;
    }

    [[nodiscard]] SmallVector<unsigned> widths(unsigned laneAxis, unsigned rows) const {
        if (!variant_.tuned())
            return {machine_.lanes()};
        SmallVector<unsigned> found;
        const std::uint64_t widest = std::min<std::uint64_t>(widestTile, PowerOf2Ceil(extents_.typical[laneAxis]));
        for (unsigned width = 2; width <= widest && width * rows <= 16 * machine_.lanes(); width *= 2)
            if (rows == 1 || width * 2 >= machine_.lanes())
                found.push_back(width);
        return found;
    }

    void consider(const Tile& tile, std::vector<std::pair<double, Plan>>& ranked) {
        const Plan plan = planFor(tile, variant_.tuned());
        const auto lanes = static_cast<double>(extents_.typical[tile.laneAxis]);
        const auto rows = static_cast<double>(extents_.typical[tile.rowAxis]);
        const double filled =
            lanes / static_cast<double>(alignTo(extents_.typical[tile.laneAxis], plan.general.tile.width));
        double cycles = generalCycles(plan.general) / filled;
        if (plan.regular) {
            const Shapes shapes(tree_, *plan.regular);
            const Cost cost = estimateCost(shapes, trips_, machine_);
            if (tile.items() > machine_.lanes() && cost.size > sizeBudget)
                return;
            // An edge that an assumption guards against spoils up to one tile of each row.
            const double spoilt = std::fmod(lanes, tile.width) + (shapes.assumptions().empty() ? 0 : tile.width / 2.0);
            const double regular = std::max(0.0, 1 - spoilt / lanes) * (1 - std::fmod(rows, tile.rows) / rows);
            cycles = regular * cost.cyclesPerItem + (1 - regular) * cycles;
            cycles *= std::pow(doublingPenalty, std::max(0.0, std::log2(1.0 * tile.items() / machine_.lanes())));
        }
        log("tiles", "{}: {} along {} by {} along {}: {:.3f} cycles an item", variant_.kernel.info.name, tile.width,
            tile.laneAxis, tile.rows, tile.rowAxis, cycles);
        ranked.emplace_back(cycles, plan);
    }

    double generalCycles(Tiling tiling) {
        tiling.partial = tiling.tile.width > 1;
        const auto [entry, added] = generalCycles_.try_emplace({tiling.tile.width, tiling.tile.laneAxis});
        if (added)
            entry->second = estimateCost(Shapes(tree_, tiling), trips_, machine_).cyclesPerItem;
        return entry->second;
    }

    const Variant& variant_;
    Extents extents_;
    Machine machine_;
    ControlTree tree_;
    TripCounts trips_;
    DenseMap<std::pair<unsigned, unsigned>, double> generalCycles_;
};

} // namespace

Layout chooseLayout(const Variant& variant) {
    const Cooperation& cooperation = variant.kernel.cooperation;
    const unsigned lanes = host().machine.lanes();
    const unsigned localWidth = variant.typical.local_size[0];
    // Without a known local size, merging would have to divide to find a group's id.
    if (cooperation.mergeable())
        return cooperation.groupIds && !variant.facts.localSize(0) && localWidth % lanes == 0 ? Layout::Grouped
                                                                                              : Layout::Merged;
    const bool oneRow = variant.facts.localSize(1) == 1 && variant.facts.localSize(2) == 1;
    if (cooperation.subGroups)
        return oneRow || variant.facts.localSize(0).value_or(1) % lanes == 0 ? Layout::Grouped : Layout::Flat;
    const bool narrow = localWidth < 4 && groupItems(variant.typical) > localWidth;
    return narrow && cooperation.barriers ? Layout::Flat : Layout::Grouped;
}

Extents extentsOf(const Variant& variant, Layout layout) {
    Extents extents;
    for (unsigned d = 0; d < 3; ++d) {
        extents.typical[d] = layout == Layout::Merged ? variant.typical.items[d] : variant.typical.local_size[d];
        extents.known[d] = layout == Layout::Merged ? variant.facts.items(d) : variant.facts.localSize(d);
    }
    if (layout == Layout::Flat) {
        const auto [x, y, z] = extents.known;
        extents = {.typical = {groupItems(variant.typical), 1, 1},
                   .known = {x && y && z ? std::optional(*x * *y * *z) : std::nullopt, 1, 1}};
    }
    return extents;
}

Plan planRegion(Function& region, const Variant& variant, Layout layout) {
    const bool subGroups = any_of(instructions(region), isSubGroupOperation);
    const std::optional<Tile> forced = forcedTile();
    // Under a mask, a lock's holder would wait for the lanes that are waiting for it.
    const bool oneByOne =
        !canWiden(region) || (variant.kernel.cooperation.waits && mayWait(region)) || (forced && forced->items() == 1);
    if (oneByOne && !subGroups)
        return {};
    require(canWiden(region), CL_OUT_OF_RESOURCES, "{} uses a struct value that sub-groups cannot run with",
            variant.kernel.info.name);

    normalizeControl(region);
    Planner planner(region, variant, layout);
    if (subGroups)
        return planner.planFor({.width = variant.kernel.target.subGroupWidth}, variant.tuned());
    return forced ? planner.planFor(*forced, true) : planner.choose();
}

} // namespace weft::cpu
