#include "test_kernel.hpp"

#include <gtest/gtest.h>

#include <random>

namespace weft::cuda {
namespace {

/// For merged blocks, with a width of 0 if they may be like the groups.
Triple blockFor(std::uint32_t width, const std::array<std::uint64_t, 3>& items, const Triple& local) {
    return gridFor({.merged = true, .threads = mergedBlockThreads, .width = width}, launchOf(items, local), hopper)
        .threads;
}

TEST(Grid, AGroupIsABlock) {
    const Grid grid = gridFor({.tile = {2, 4, 1}}, launchOf({96, 64, 3}, {6, 16, 1}), hopper);
    EXPECT_EQ(grid.threads, (Triple{3, 4, 1}));
    EXPECT_EQ(grid.blocks, (std::array<std::uint64_t, 3>{16, 4, 3}));
}

TEST(Grid, GroupsShareABlockAsFarAsTheirLocalMemoryAllows) {
    const Plan plan{.tile = {1, 4, 1}, .threads = 256};
    WeftLaunch launch = launchOf({8 * 100, 16, 1}, {8, 16, 1});
    launch.local_bytes = 130;
    Grid grid = gridFor(plan, launch, hopper);
    EXPECT_EQ(grid.threads, (Triple{32, 8, 1}));
    EXPECT_EQ(grid.blocks[0], 13);
    EXPECT_EQ(grid.sharedBytes, 7 * 256 + 130);

    launch.local_bytes = 200'000;
    grid = gridFor(plan, launch, hopper);
    EXPECT_EQ(grid.threads, (Triple{32, 1, 1}));
    EXPECT_EQ(grid.sharedBytes, 200'000);
}

TEST(Grid, RoundsLeaveBlocksForEveryMultiprocessor) {
    const Plan plan{.merged = true, .threads = 256, .rounds = 32};
    EXPECT_EQ(gridFor(plan, launchOf({1 << 26, 1, 1}, {256, 1, 1}), hopper).blocks[0], 1 << 13);
    EXPECT_EQ(gridFor(plan, launchOf({1 << 18, 1, 1}, {256, 1, 1}), hopper).blocks[0], 1 << 10);
}

TEST(Grid, MergedBlocksKeepAShapeThatSuitsTheGpu) {
    EXPECT_EQ(blockFor(0, {4096, 4096, 1}, {16, 16, 1}), (Triple{16, 16, 1}));
    EXPECT_EQ(blockFor(0, {4096, 4096, 1}, {1, 64, 1}), (Triple{1, 256, 1}));
    EXPECT_EQ(blockFor(0, {4096, 4096, 1}, {32, 32, 1}), (Triple{32, 8, 1}));
    EXPECT_EQ(blockFor(32, {4096, 4096, 1}, {1, 64, 1}), (Triple{32, 8, 1}));
}

TEST(Grid, TinyGroupsAreMergedAndSmallLaunchesSpread) {
    EXPECT_EQ(blockFor(0, {1000003, 1, 1}, {1, 1, 1}), (Triple{256, 1, 1}));
    EXPECT_EQ(blockFor(0, {4096, 1, 1}, {1024, 1, 1}), (Triple{32, 1, 1}));
    EXPECT_EQ(blockFor(0, {1, 1, 1}, {1, 1, 1}), (Triple{1, 1, 1}));
}

TEST(Grid, MergedBlocksAreLegalAndJustCoverAnyLaunch) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
    for (int trial = 0; trial < 20000; ++trial) {
        Triple local{};
        std::array<std::uint64_t, 3> items{};
        for (unsigned d = 0, room = maxBlockThreads; d < 3; room /= local[d++]) {
            local[d] = 1 + random() % std::min({room, maxBlock[d], 1U << random() % 11});
            items[d] = local[d] * (1 + random() % (1U << random() % 12));
        }
        const Plan plan{.merged = true,
                        .tile = {1U << random() % 4, 1U << random() % 3, 1},
                        .threads = 1U << random() % 10,
                        .width = trial % 2 ? 1U << random() % 9 : 0};
        const auto [threads, blocks, sharedBytes, shares] = gridFor(plan, launchOf(items, local), hopper);
        ASSERT_LE(threads[0] * threads[1] * threads[2], plan.threads);
        for (unsigned d = 0; d < 3; ++d) {
            ASSERT_LE(threads[d], maxBlock[d]);
            ASSERT_GE(blocks[d] * threads[d] * plan.tile[d], items[d]);
            ASSERT_LT((blocks[d] - 1) * threads[d] * plan.tile[d], items[d]);
        }
    }
}

} // namespace
} // namespace weft::cuda
