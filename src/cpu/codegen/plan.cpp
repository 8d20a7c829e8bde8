#include "cpu/codegen/plan.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/bundles.hpp"
#include "compiler/tile/cost.hpp"
#include "compiler/tile/flatten.hpp"
#include "compiler/tile/forced_tile.hpp"
#include "compiler/tile/regions.hpp"
#include "compiler/tile/regroup.hpp"
#include "compiler/tile/widen.hpp"
#include "cpu/codegen/host.hpp"
#include "cpu/codegen/ranking.hpp"
#include "cpu/codegen/rewrites.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

constexpr unsigned widestTile = Slice::grain;
constexpr unsigned tallestTile = 8;
constexpr std::uint64_t tallestScalarTile = 4;
/// Scalar code that is forecast to be this much slower than vectors is not worth more rows.
constexpr double hopelessScalar = 4;
/// A tile of more than one register may take this many machine instructions, which bounds the time to compile it.
constexpr double sizeBudget = 5'000;
/// Each doubling of a tile must gain about this much.
constexpr double doublingPenalty = 1.025;
constexpr double scalarDoublingPenalty = 1.12;
/// A tile's private arrays should stay near the first-level cache.
constexpr std::uint64_t privateBudget = 48 << 10;
/// Past this size, LLVM's code generator would keep the first launch waiting for seconds.
constexpr std::size_t quickBudget = 8'000;
constexpr std::size_t instructionsPerBlock = 12;
constexpr std::uint64_t typicalVaryingLimit = 28;

Tile scalarTile(unsigned rows, unsigned axis) {
    return {.width = 1, .rows = rows, .laneAxis = 2, .rowAxis = axis};
}

std::optional<Tile> forcedTile() {
    const auto forced = forcedTileSetting();
    if (!forced)
        return std::nullopt;
    if (forced->lanes == 1 && forced->copies > 1 && forced->rows == 1)
        return scalarTile(bit_floor(forced->copies), 0);
    return Tile{.width = std::min(bit_floor(forced->lanes * forced->copies), widestTile),
                .rows = bit_floor(forced->rows)};
}

/// Whether there are loops, and all work on floats without touching memory. Latency is then all that holds them back.
bool onlyComputesOnFloats(const LoopInfo& loops) {
    return !loops.empty() && all_of(loops, [](const Loop* loop) {
        const auto has = [&](auto test) {
            return any_of(loop->blocks(), [&](const BasicBlock* block) { return any_of(*block, test); });
        };
        return has(IsaPred<FPMathOperator>) && !has(std::mem_fn(&Instruction::mayReadOrWriteMemory));
    });
}

/// A region's code, in the form for lanes along one axis.
struct Form {
    explicit Form(Function& body) : tree(body), profile(tree), staysInRegisters(onlyComputesOnFloats(tree.loops())) {}

    ControlTree tree;
    Profile profile;
    bool staysInRegisters;
};

/// Whether rows share what a loop reads, or a row's lanes each touch a cache line that the next rows touch too.
bool prefersBands(const ControlTree& tree, const Tile& tile) {
    const Shapes shapes(tree,
                        {.tile = {.width = tile.width, .rows = 4, .laneAxis = tile.laneAxis, .rowAxis = tile.rowAxis}});
    return any_of(instructions(tree.function()), [&](const Instruction& access) {
        const Value* pointer = getLoadStorePointerOperand(&access);
        if (!pointer || getLoadStoreAddressSpace(&access) != GlobalSpace)
            return false;
        const bool shared =
            shapes.of(pointer).axes() == Axes{.lanes = true} && tree.loops().getLoopFor(access.getParent());
        return shared || shapes.runsDownRows(access);
    });
}

class Planner {
public:
    Planner(Function& region, const Variant& variant, Layout layout)
        : region_(region), variant_(variant), layout_(layout), extents_(extentsOf(variant, layout)),
          machine_(host().machine) {
        for (unsigned axis = 0; axis < 3; ++axis) {
            const ItemLimit limit = layout == Layout::Merged ? ItemLimit{} : findItemLimit(region, axis);
            std::uint64_t& extent = extents_.typical[axis];
            // Limits that vary mostly halve or double from round to round, and the guard holds in every whole tile.
            guessExtents_[axis] = limit.varies ? Tiling::unbounded : std::min<std::uint64_t>(extent, Tiling::unbounded);
            extent = std::min(limit.most, limit.varies ? std::min(extent, typicalVaryingLimit) : extent);
        }
    }

    Plan planFor(const Tile& tile, bool regular) {
        Tiling tiling{
            .tile = tile, .laneExtent = guessExtents_[tile.laneAxis], .rowExtent = guessExtents_[tile.rowAxis]};
        Plan plan{.body = &formFor(tile).tree.function(), .regular = std::nullopt, .general = tiling};
        plan.general.tile.width = std::min(tile.width, machine_.lanes());
        plan.general.tile.rows = 1;
        plan.general.partial = tile.items() > 1;
        plan.keepsOrder = formFor(tile).staysInRegisters;
        tiling.speculative = true;
        if (regular && tile.items() > 1)
            plan.regular = tiling;
        return plan;
    }

    /// Adds what the choice of tile does not depend on.
    [[nodiscard]] Plan complete(Plan plan) const {
        if (!plan.regular)
            return plan;
        const Cooperation& cooperation = variant_.kernel.cooperation;
        const Tile& tile = plan.tile();
        plan.banded = layout_ == Layout::Merged && extents_.typical[tile.rowAxis] > tile.rows &&
                      prefersBands(ControlTree(*plan.body), tile);
        plan.regular->streaming =
            variant_.facts.beyondCache && !plan.banded && !cooperation.waits && !cooperation.ordersMemory;
        return plan;
    }

    /// One work-item at a time, or a few side by side in scalar code, which hides the latency of their loads.
    void forecastScalar(Ranking& ranked, std::uint64_t mostItems) {
        consider({}, ranked);
        if (ranked.back().first > hopelessScalar * min_element(ranked, less_first())->first)
            return;
        for (const unsigned rowAxis : {0, 1})
            for (unsigned rows = 2; rows <= std::min({tallest(rowAxis), mostItems, tallestScalarTile}); rows *= 2)
                consider(scalarTile(rows, rowAxis), ranked);
    }

    void forecastAll(Ranking& ranked, std::uint64_t mostItems) {
        for (const auto [laneAxis, rowAxis] : axisPairs())
            for (unsigned rows = 1; rows <= tallest(rowAxis); rows *= 2)
                for (const unsigned width : widths(laneAxis, rows))
                    if (width * rows <= mostItems)
                        consider({.width = width, .rows = rows, .laneAxis = laneAxis, .rowAxis = rowAxis}, ranked);
        forecastScalar(ranked, mostItems);
    }

private:
    const Form& formFor(const Tile& tile) {
        const bool bundles = variant_.tuned() && tile.width > 1;
        std::unique_ptr<Form>& form = forms_[bundles ? tile.laneAxis : 3];
        if (form)
            return *form;
        if (!bundles)
            return *(form = std::make_unique<Form>(region_));
        ValueToValueMapTy map;
        Function& copy = *CloneFunction(&region_, map);
        bundleAccesses(copy, tile.laneAxis);
        unbundleSharedLoads(copy, tile.laneAxis);
        narrowIntegers(copy);
        normalizeControl(copy);
        return *(form = std::make_unique<Form>(copy));
    }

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

    void consider(const Tile& tile, Ranking& ranked) {
        Plan plan = planFor(tile, variant_.tuned());
        const auto lanes = static_cast<double>(extents_.typical[tile.laneAxis]);
        const auto rows = static_cast<double>(extents_.typical[tile.rowAxis]);
        const double filled =
            lanes / static_cast<double>(alignTo(extents_.typical[tile.laneAxis], plan.general.tile.width));
        double cycles = generalCycles(plan.general) / filled;
        if (const Plan single = planFor({}, false);
            plan.regular && (generalCycles(single.general) < cycles || region_.getInstructionCount() > quickBudget)) {
            cycles = generalCycles(single.general);
            plan.general.tile.width = 1;
        }
        if (plan.regular) {
            const Form& form = formFor(tile);
            const Shapes shapes(form.tree, *plan.regular);
            const Cost cost = estimateCost(shapes, form.profile, machine_);
            const double registers = tile.width == 1 ? tile.rows : 1.0 * tile.items() / machine_.lanes();
            if (registers > 1 && cost.size > sizeBudget)
                return;
            // An edge that an assumption guards against spoils up to one tile of each row.
            const bool assumes = !shapes.assumptions().empty();
            const auto whole = [](double extent, unsigned length, bool guarded) {
                return std::max(0.0, 1 - (std::fmod(extent, length) + (guarded ? length : 0)) / extent);
            };
            const double regular = whole(lanes, tile.width, assumes && tile.width > 1) *
                                   whole(rows, tile.rows, assumes && tile.width == 1);
            cycles = regular * cost.cyclesPerItem + (1 - regular) * cycles;
            cycles *= std::pow(tile.width == 1 ? scalarDoublingPenalty : doublingPenalty,
                               std::max(0.0, std::log2(registers)));
        }
        log("tiles", "{}: {} along {} by {} along {}: {:.3f} cycles an item", variant_.kernel.info.name, tile.width,
            tile.laneAxis, tile.rows, tile.rowAxis, cycles);
        ranked.emplace_back(cycles, plan);
    }

    double generalCycles(const Tiling& tiling) {
        const Form& form = formFor(tiling.tile);
        const auto [entry, added] = generalCycles_.try_emplace({tiling.tile.width, tiling.tile.laneAxis});
        if (added)
            entry->second = estimateCost(Shapes(form.tree, tiling), form.profile, machine_).cyclesPerItem;
        return entry->second;
    }

    Function& region_;
    const Variant& variant_;
    Layout layout_;
    Extents extents_;
    Machine machine_;
    std::array<std::uint32_t, 3> guessExtents_{};
    /// For each lane axis, and last the region as it is.
    std::array<std::unique_ptr<Form>, 4> forms_;
    DenseMap<std::pair<unsigned, unsigned>, double> generalCycles_;
};

} // namespace

Plan planRegion(Function& region, const PlanRequest& request) {
    const Variant& variant = request.variant;
    const Layout layout = request.layout;
    const unsigned rank = request.rank;
    const bool subGroups = any_of(instructions(region), isSubGroupOperation);
    const std::optional<Tile> forced = forcedTile();
    const std::size_t bulk = region.getInstructionCount() + instructionsPerBlock * region.size();
    const bool hasty = !variant.tuned() && !forced && bulk > quickBudget;
    // Under a mask, a lock's holder would wait for the lanes that are waiting for it.
    const bool oneByOne =
        !canWiden(region) || (variant.kernel.cooperation.waits && mayWait(region)) || (forced && forced->items() == 1);
    if ((oneByOne || hasty) && !subGroups)
        return {.body = &region, .regular = std::nullopt, .general = {}, .hasty = hasty};
    require(canWiden(region), CL_OUT_OF_RESOURCES, "{} uses a struct value that sub-groups cannot run with",
            variant.kernel.info.name);

    if (variant.tuned()) {
        flattenBranches(region);
        regroupTerms(region);
        splitCrowdedLoops(region, host().machine.vectorRegisters);
    }
    normalizeControl(region);
    Planner planner(region, variant, layout);
    if (subGroups) {
        const unsigned width = variant.kernel.info.subGroupSize(variant.kernel.target.subGroupWidth);
        Plan plan = planner.planFor({.width = width}, variant.tuned());
        plan.general.tile.width = width;
        return planner.complete(plan);
    }
    if (forced)
        return planner.complete(planner.planFor(*forced, true));

    Ranking ranked;
    const std::uint64_t mostItems =
        std::max<std::uint64_t>(host().machine.lanes(), privateBudget / (request.tileSlotBytes + 1));
    planner.forecastAll(ranked, mostItems);
    if (Function* packed = variant.tuned() ? withComponentsPacked(region) : nullptr)
        Planner(*packed, variant, layout).forecastAll(ranked, mostItems);
    if (Function* looped = variant.tuned() ? withLoopsVectorized(region, request.machine) : nullptr)
        Planner(*looped, variant, layout).forecastScalar(ranked, mostItems);
    orderForTrial(ranked);
    const bool exists = rank < ranked.size();
    Plan plan = ranked[exists ? rank : 0].second;
    plan.rival = exists && rank > 0;
    return planner.complete(plan);
}

} // namespace weft::cpu
