#include "cuda/codegen/plan.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>

namespace weft::cuda {
namespace {

using Counts = std::array<std::uint64_t, 3>;

/// What the groups that share a block may use between them. Every GPU has this much.
constexpr unsigned packedSharedBytes = 47 << 10;

template <typename Sizes>
std::uint64_t volume(const Sizes& sizes) {
    return std::uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

template <typename Sizes>
Counts divideEach(const Sizes& sizes, const Triple& by) {
    Counts counts{};
    for (unsigned d = 0; d < 3; ++d)
        counts[d] = (sizes[d] + by[d] - 1) / by[d];
    return counts;
}

/// Halves the block across its warps, unless that would leave under `least` threads.
bool shrink(Triple& block, unsigned least) {
    for (unsigned d = 3; d-- > 0;) {
        if (block[d] % 2 == 0 && volume(block) >= 2 * least) {
            block[d] /= 2;
            return true;
        }
    }
    return false;
}

Triple mergedBlock(const Plan& plan, const WeftLaunch& launch, const Counts& threads) {
    Triple block = {launch.local_size[0], launch.local_size[1], launch.local_size[2]};
    while (volume(block) > plan.threads && shrink(block, warpThreads)) {
    }
    if (plan.width > 0 || volume(block) > plan.threads || volume(block) % warpThreads != 0)
        block = {1, 1, 1};
    const auto grow = [&](unsigned d, std::uint32_t limit) {
        while (block[d] < threads[d] && 2 * block[d] <= limit && 2 * volume(block) <= plan.threads)
            block[d] *= 2;
    };
    if (volume(block) == 1)
        grow(0, plan.width > 0 ? plan.width : warpThreads);
    for (const unsigned d : {1, 2, 0})
        grow(d, maxBlock[d]);
    return block;
}

Grid mergedGrid(const Plan& plan, const WeftLaunch& launch, const Gpu& gpu) {
    const std::uint32_t step = plan.spread ? warpThreads : 1;
    Counts threads = divideEach(launch.items, {plan.tile[0] * step, plan.tile[1], plan.tile[2]});
    threads[0] *= step;
    Triple block = mergedBlock(plan, launch, threads);
    // A small launch is spread over all the multiprocessors.
    while (volume(divideEach(threads, block)) < 2 * gpu.multiprocessors && shrink(block, warpThreads)) {
    }
    const Counts shares = divideEach(threads, block);
    Counts blocks = shares;
    if (plan.rounds > 1) {
        const std::uint64_t rounds =
            std::clamp<std::uint64_t>(volume(blocks) / (4 * gpu.multiprocessors), 1, plan.rounds);
        blocks[plan.axis] = std::min(divideUp(blocks[plan.axis], rounds), maxGrid[plan.axis]);
    }
    return {.threads = block, .blocks = blocks, .shares = shares};
}

} // namespace

Grid gridFor(const Plan& plan, const WeftLaunch& launch, const Gpu& gpu) {
    if (plan.merged)
        return mergedGrid(plan, launch, gpu);
    const Triple local = {launch.local_size[0], launch.local_size[1], launch.local_size[2]};
    Grid grid{.threads = {}, .blocks = divideEach(launch.items, local), .sharedBytes = launch.local_bytes};
    std::ranges::copy(divideEach(local, plan.tile), grid.threads.begin());
    if (plan.packed()) {
        const auto each = static_cast<std::uint32_t>(volume(grid.threads));
        const unsigned stride = roundUp(std::max(launch.local_bytes, 1U), localAlignment);
        const auto groups = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(
            std::min(plan.threads / each, packedSharedBytes / stride), 1, grid.blocks[plan.axis]));
        grid.threads = {each, groups, 1};
        grid.blocks[plan.axis] = divideUp(grid.blocks[plan.axis], groups);
        grid.sharedBytes += (groups - 1) * stride;
    }
    if (grid.sharedBytes > 0)
        grid.sharedBytes += gpu.localPadding();
    grid.shares = grid.blocks;
    return grid;
}

} // namespace weft::cuda
