#include "test_kernel.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace weft::cuda {
namespace {

constexpr unsigned heats = 7;

TEST(Search, AHeatStartsFromTheLastWinner) {
    const Traits traits{.merged = true, .tileable = true, .size = 20, .launch = launchOf({4096, 4096, 1}, {16, 16, 1})};
    const Plan winner = searchPlan(traits, hopper, 3, 0).value();
    const unsigned next = 2 + rivalsPerHeat;
    ASSERT_TRUE(winner.tiled());
    EXPECT_EQ(searchPlan(traits, hopper, next, 1 << 3).value().tile, winner.tile);
    EXPECT_FALSE(searchPlan(traits, hopper, next, 0).value().tiled());
}

void expectLaunchable(const Plan& plan, const Traits& traits) {
    const Grid grid = gridFor(plan, traits.launch, hopper);
    const unsigned threads = grid.threads[0] * grid.threads[1] * grid.threads[2];
    EXPECT_LE(threads, plan.threads > 0 ? plan.threads : maxBlockThreads);
    EXPECT_LE(threads * plan.residents, 2048);
    EXPECT_TRUE(traits.tileable || !plan.tiled());
    EXPECT_TRUE(plan.unroll > 0 || !plan.tiled());
    EXPECT_TRUE(!(plan.exchangesLoads || plan.exchangesStores) || (plan.merged && !plan.gathersSums && threads <= 256));
    EXPECT_TRUE(traits.packable || !plan.packed());
    // Sharing out tiles counts on this.
    EXPECT_TRUE(!plan.merged || !plan.tiled() || std::has_single_bit(threads));
}

TEST(Search, PlansAreLaunchableAndNeverRepeatWhoeverWins) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
    const auto coin = [&] { return random() % 2 == 0; };
    for (int trial = 0; trial < 100; ++trial) {
        const Triple local = {1 + static_cast<unsigned>(random() % 32), coin() ? 1U : 16U, 1};
        const std::uint64_t rows = local[1] == 1 ? 1 : local[1] << random() % 9;
        const Traits traits{.merged = coin(),
                            .tileable = coin(),
                            .packable = coin(),
                            .gatherableSums = coin(),
                            .loops = coin(),
                            .size = coin() ? 50U : 1000U,
                            .launch = launchOf({local[0] << random() % 14, rows, 1}, local)};
        std::uint64_t wins = 0;
        for (unsigned heat = 0; heat < heats; ++heat)
            wins |= std::uint64_t{coin()} << (2 + heat * rivalsPerHeat + random() % rivalsPerHeat);
        std::vector<Plan> plans;
        for (unsigned candidate = 1; candidate < 2 + heats * rivalsPerHeat; ++candidate) {
            if (const std::optional<Plan> plan = searchPlan(traits, hopper, candidate, wins)) {
                EXPECT_EQ(std::ranges::count(plans, *plan), 0);
                expectLaunchable(plans.emplace_back(*plan), traits);
            }
        }
    }
}

} // namespace
} // namespace weft::cuda
