#include "cuda/codegen/plan.hpp"

#include <algorithm>

namespace weft::cuda {
namespace {

using Counts = std::array<std::uint64_t, 3>;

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

/// Doubles the block along a dimension, up to `limit`, while there is work for the new threads.
void grow(Triple& block, unsigned d, const Counts& threads, std::uint32_t limit) {
    while (block[d] < threads[d] && 2 * block[d] <= limit && 2 * volume(block) <= mergedBlockThreads)
        block[d] *= 2;
}

/// Halves the block across its warps. False if that cannot be done.
bool shrink(Triple& block) {
    for (unsigned d = 3; d-- > 0;) {
        if (block[d] % 2 == 0 && volume(block) >= 2 * warpThreads) {
            block[d] /= 2;
            return true;
        }
    }
    return false;
}

Triple mergedBlock(const Plan& plan, const WeftLaunch& launch, const Counts& threads) {
    Triple block = {launch.local_size[0], launch.local_size[1], launch.local_size[2]};
    while (volume(block) > mergedBlockThreads && shrink(block)) {
    }
    if (plan.blocks == Blocks::Rows || volume(block) > mergedBlockThreads || volume(block) % warpThreads != 0)
        block = {1, 1, 1};
    grow(block, 0, threads, volume(block) == 1 ? warpThreads : 1);
    for (const unsigned d : {1, 2, 0})
        grow(block, d, threads, maxBlock[d]);
    return block;
}

} // namespace

Grid gridFor(const Plan& plan, const WeftLaunch& launch, const Gpu& gpu) {
    Counts threads = divideEach(launch.items, {plan.tile[0] * plan.step, plan.tile[1], plan.tile[2]});
    threads[0] *= plan.step;
    Triple block{};
    if (plan.merged()) {
        block = mergedBlock(plan, launch, threads);
        // A small launch is spread over all the multiprocessors.
        while (volume(divideEach(threads, block)) < 2 * gpu.multiprocessors && shrink(block)) {
        }
    } else {
        std::ranges::copy(divideEach(launch.local_size, plan.tile), block.begin());
    }
    return {.threads = block, .blocks = divideEach(threads, block)};
}

} // namespace weft::cuda
