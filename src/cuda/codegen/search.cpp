#include "cuda/codegen/search.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace weft::cuda {
namespace {

/// A tile's copies may come to this many instructions, which bounds the time to build them.
constexpr unsigned sizeBudget = 12'000;
constexpr unsigned largestTile = 64;
/// A body of this many instructions may owe them to unrolling that did harm.
constexpr unsigned largeBody = 600;
/// With fewer threads than this on each multiprocessor, a launch cannot afford to lose any.
constexpr unsigned leastThreads = 128;
constexpr unsigned residentThreads = 2048;
constexpr unsigned mostResidents = 32;
constexpr unsigned widestBlock = 512;
/// More threads' rows would not fit the shared memory that every GPU has.
constexpr unsigned widestExchange = 256;

using Move = std::function<void(Plan&)>;

/// For too few threads to hide latency: each has many loads in flight, and narrow warps use more of the GPU.
Plan deepPlan(std::uint32_t threads) {
    return {.merged = true, .threads = threads, .unroll = 128, .residents = 1, .earlyLoads = true};
}

class Search {
public:
    Search(const Traits& traits, const Gpu& gpu)
        : traits_(traits), launch_(traits.launch), gpu_(gpu), tried_{firstPlan()} {
        listMoves();
    }

    /// The plan before any heat. A launch of few work-items may take long, and so may its heats.
    [[nodiscard]] Plan firstPlan() const {
        const bool starved = traits_.merged && traits_.loops && traits_.size <= largeBody && isSparse(items());
        return starved ? deepPlan(warpThreads / 2) : plainPlan(traits_);
    }

    /// The rivals of the next heat.
    std::vector<Plan> heat(const Plan& best) {
        const std::size_t start = tried_.size();
        end_ = start + rivalsPerHeat;
        if (start == 1)
            offerSeeds();
        // Each heat goes on with the moves where the last one stopped.
        for (std::size_t left = moves_.size(); left > 0 && tried_.size() < end_; --left) {
            Plan plan = best;
            moves_[nextMove_++ % moves_.size()](plan);
            offer(plan);
        }
        return {tried_.begin() + static_cast<std::ptrdiff_t>(start), tried_.end()};
    }

private:
    [[nodiscard]] std::uint64_t items() const { return launch_.items[0] * launch_.items[1] * launch_.items[2]; }
    [[nodiscard]] unsigned groupItems() const {
        return launch_.local_size[0] * launch_.local_size[1] * launch_.local_size[2];
    }
    [[nodiscard]] bool hasRows() const { return items() > launch_.items[0]; }
    [[nodiscard]] bool isSparse(std::uint64_t threads) const {
        return threads < std::uint64_t{leastThreads} * gpu_.multiprocessors;
    }

    [[nodiscard]] bool fits(const Plan& plan) const {
        for (unsigned d = 0; d < 3; ++d) {
            const unsigned reach = plan.tile[d] * (d == 0 && plan.spread ? warpThreads : 1);
            if (plan.tile[d] == 0 || (plan.merged ? plan.tile[d] > 1 && launch_.items[d] < 4 * reach
                                                  : launch_.local_size[d] % plan.tile[d] != 0))
                return false;
        }
        // Without unrolling, private arrays may stay in memory, which the traits do not tell and tiles do not allow.
        return !plan.tiled() || (traits_.tileable && plan.unroll > 0 && std::ranges::count(plan.tile, 1) > 0 &&
                                 plan.tileItems() <= largestTile && traits_.size * plan.tileItems() <= sizeBudget &&
                                 !isSparse(items() / plan.tileItems()));
    }

    /// Adds a plan to the heat, with the settings that mean nothing to it put back, unless it has been tried.
    void offer(Plan plan) {
        plan.spread = plan.spread && plan.tile[0] > 1;
        if (plan.gathersSums)
            plan.exchangesLoads = plan.exchangesStores = false;
        if (tried_.size() == end_ || !fits(plan))
            return;
        const unsigned groupThreads = groupItems() / plan.tileItems();
        plan.threads = std::min(plan.threads, widestBlock);
        if (plan.merged) {
            plan.threads = plan.exchangesLoads || plan.exchangesStores
                               ? std::clamp(plan.threads, warpThreads, widestExchange)
                               : std::max(plan.threads, 1U);
            if ((plan.tiled() && plan.width == 0) || (plan.spread && plan.width < warpThreads) || !hasRows())
                plan.width = plan.tiled() ? warpThreads : 0;
        } else if (!traits_.packable || plan.threads < 2 * groupThreads) {
            plan.threads = 0;
        }
        const unsigned threads = plan.threads > 0 ? plan.threads : groupThreads;
        plan.residents = std::min({plan.residents, residentThreads / threads, mostResidents});
        plan.axis = plan.rounds > 1 || plan.packed() ? axisOf(plan) : 0;
        if (std::ranges::count(tried_, plan) == 0)
            tried_.push_back(plan);
    }

    /// Neighbouring groups share the most memory. Rounds go where they leave neighbours running at the same time.
    [[nodiscard]] unsigned axisOf(const Plan& plan) const {
        constexpr std::uint64_t plenty = 16;
        for (const unsigned d : plan.merged ? std::array{2U, 1U, 0U} : std::array{0U, 1U, 2U})
            if (launch_.items[d] >= plenty * (plan.merged ? plenty * plan.tile[d] : launch_.local_size[d]))
                return d;
        return 0;
    }

    void offerTile(Triple tile, std::uint32_t threads, std::uint32_t width = 0, bool spread = false) {
        offer({.merged = traits_.merged, .tile = tile, .spread = spread, .threads = threads, .width = width});
    }

    /// Plans far apart from each other, in the order of how much they gained on the benchmarks.
    void offerSeeds() {
        const Plan plain = plainPlan(traits_);
        offer(plain);
        if (traits_.selectable)
            offer({.merged = plain.merged, .threads = plain.threads, .selects = true});
        if (traits_.gatherableSums)
            for (const std::uint32_t width : {8, 1})
                offer({.merged = true,
                       .tile = {width, 1, 1},
                       .threads = plain.threads,
                       .rounds = 32,
                       .gathersSums = true});
        if (traits_.size > largeBody)
            offer({.merged = plain.merged, .threads = plain.threads, .unroll = 0});
        if (!traits_.merged)
            return offerGroupSeeds();
        if (traits_.loops && isSparse(items() / 4))
            for (const std::uint32_t threads : {32, 16, 4})
                offer(deepPlan(threads));
        if (traits_.shorts)
            offer({.merged = true, .tile = {2, hasRows() ? 8U : 1U, 1}, .threads = 128, .pairs = true});
        offerTile({4, 1, 4}, 128);
        offerTile({1, 4, 4}, 256);
        offerTile({4, 8, 1}, 128, 8);
        offerTile({1, 8, 1}, 256);
        offerTile({4, 4, 1}, 256);
        offerTile({4, 1, 1}, 256, 0, true);
        offerTile({8, 1, 1}, 256);
        offerTile({1, 4, 1}, 256, 2);
        offerTile({4, 1, 1}, 256);
        offerTile({2, 1, 1}, 512, 0, true);
        offerTile({1, 1, 1}, 128, 8);
        offerTile({16, 1, 1}, 256);
    }

    /// A group of one warp needs no real barrier. In one row, local memory is usually laid out for neighbouring
    /// work-items to be in neighbouring banks, which spreading keeps.
    void offerGroupSeeds() {
        const std::uint32_t perWarp = std::bit_floor(std::max(groupItems() / warpThreads, 1U));
        const bool flat = groupItems() == launch_.local_size[0];
        for (const std::uint32_t items : {perWarp, 2 * perWarp, perWarp / 2, 2U})
            offerTile(flat ? Triple{items, 1, 1} : Triple{1, items, 1}, items < perWarp ? 0 : 128, 0, true);
        offerTile({1, 1, 1}, widestBlock);
        for (const Triple tile : {Triple{4, 2, 1}, {2, 2, 1}, {4, 1, 1}, {2, 1, 1}})
            offerTile(tile, 128);
    }

    /// Small changes, each of one setting.
    void listMoves() {
        const auto add = [&](bool applies, Move move) {
            if (applies)
                moves_.push_back(std::move(move));
        };
        const bool shapes = traits_.merged && hasRows();
        add(traits_.merged, [](Plan& plan) { plan.exchangesStores = !plan.exchangesStores; });
        add(traits_.merged, [](Plan& plan) { plan.exchangesLoads = plan.exchangesStores = !plan.exchangesLoads; });
        add(traits_.loops, [](Plan& plan) { plan.unroll = plan.unroll < 32 ? 32 : 128; });
        add(traits_.loops, [](Plan& plan) { plan.unroll = plan.unroll > 8 ? 8 : 1; });
        add(traits_.shorts, [](Plan& plan) { plan.pairs = !plan.pairs; });
        add(true, [](Plan& plan) { plan.earlyLoads = !plan.earlyLoads; });
        for (const std::uint32_t width : {8, 256, 2, 32})
            add(shapes, [width](Plan& plan) { plan.width = width; });
        add(true, [](Plan& plan) { plan.threads = plan.threads > 0 ? 2 * plan.threads : 128; });
        add(true, [](Plan& plan) { plan.threads /= plan.threads > 64 && plan.merged ? 4 : 2; });
        add(traits_.merged, [](Plan& plan) { plan.rounds = plan.rounds < 4 ? 4 : plan.rounds == 4 ? 32 : 8; });
        for (unsigned d = 0; d < 3; ++d)
            add(true, [d](Plan& plan) { plan.tile[d] *= 2; });
        add(true, [](Plan& plan) { plan.residents = plan.residents > 1 ? 0 : mostResidents; });
        add(traits_.loops, [](Plan& plan) { plan.unroll = 128; });
        const bool hints = traits_.merged || traits_.packable;
        add(hints && gpu_.fetchesAhead(), [](Plan& plan) { plan.caching = Caching::Ahead; });
        add(hints, [](Plan& plan) { plan.caching = Caching::Streaming; });
        // Few threads at a time, so that the rows which they walk stay in the cache.
        add(traits_.merged && traits_.loops, [](Plan& plan) {
            plan.threads = 2 * warpThreads;
            plan.rounds = UINT16_MAX;
        });
        add(true, [](Plan& plan) { plan.residents = 1; });
        add(traits_.loops, [](Plan& plan) { plan.unroll = 4; });
        for (unsigned d = 0; d < 3; ++d)
            add(true, [d](Plan& plan) { plan.tile[d] /= 2; });
        add(true, [](Plan& plan) { plan.spread = !plan.spread; });
    }

    const Traits& traits_;
    const WeftLaunch& launch_;
    const Gpu& gpu_;
    std::vector<Move> moves_;
    std::size_t nextMove_ = 0;
    std::vector<Plan> tried_;
    /// How many will have been tried when this heat is full.
    std::size_t end_ = 0;
};

} // namespace

Plan plainPlan(const Traits& traits) {
    return {.merged = traits.merged, .threads = traits.merged ? mergedBlockThreads : 0};
}

Plan forcedPlan(const Traits& traits, Triple tile, bool spread) {
    Plan plan = plainPlan(traits);
    for (unsigned d = 0; d < 3; ++d)
        while (tile[d] > 1 && (!traits.tileable || (!plan.merged && traits.launch.local_size[d] % tile[d] != 0)))
            tile[d] /= 2;
    plan.tile = tile;
    plan.spread = spread && tile[0] > 1;
    plan.width = plan.merged && plan.tiled() ? warpThreads : 0;
    plan.earlyLoads = plan.selects = true;
    plan.exchangesLoads = plan.exchangesStores = plan.merged;
    return plan;
}

bool isWorthReversing(const Traits& traits, const Gpu& gpu) {
    const auto& items = traits.launch.items;
    return (traits.merged || traits.packable) &&
           items[0] * items[1] * items[2] > std::uint64_t{residentThreads} * gpu.multiprocessors;
}

std::optional<Plan> searchPlan(const Traits& traits, const Gpu& gpu, unsigned candidate, std::uint64_t wins) {
    Search search(traits, gpu);
    Plan best = search.firstPlan();
    for (unsigned first = compiler::firstRival; first <= candidate; first += rivalsPerHeat) {
        const std::vector<Plan> rivals = search.heat(best);
        if (const unsigned place = candidate - first; place < rivalsPerHeat)
            return place < rivals.size() ? std::optional(rivals[place]) : std::nullopt;
        for (unsigned place = 0; place < rivals.size(); ++place)
            if ((wins >> (first + place) & 1) != 0)
                best = rivals[place];
    }
    return best;
}

} // namespace weft::cuda
