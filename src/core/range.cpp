#include "core/range.hpp"

#include "core/features.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace weft::core {
namespace {

/// The largest divisor of `value` up to `limit` that is a multiple of `step`, or zero.
std::size_t largestDivisor(std::size_t value, std::size_t limit, std::size_t step) {
    std::size_t divisor = value % step == 0 ? std::min(value, limit) / step * step : 0;
    while (divisor != 0 && value % divisor != 0)
        divisor -= step;
    return divisor;
}

/// Calls `visit` for each run of equal groups along one dimension, with that dimension of `part` filled in.
template <typename Visit>
void forEachRun(const Range& range, const DeviceInfo& device, unsigned dimension, WeftLaunch& part, Visit visit) {
    const std::size_t global = range.global[dimension];
    const std::size_t local = range.local[dimension];
    const std::size_t whole = local == 1 ? global : global / local;
    const auto run = [&](std::size_t firstGroup, std::size_t groups, std::size_t size) {
        part.origin[dimension] = range.offset[dimension] + firstGroup * local;
        part.items[dimension] = groups * size;
        part.first_group[dimension] = firstGroup;
        part.local_size[dimension] = static_cast<WeftU32>(size);
        visit();
    };
    const std::size_t rest = global - whole * local;
    part.global_size[dimension] = global;
    part.global_offset[dimension] = range.offset[dimension];
    part.num_groups[dimension] = whole + (rest != 0 ? 1 : 0);
    part.enqueued_local_size[dimension] = static_cast<WeftU32>(local);
    for (std::size_t first = 0; first < whole;) {
        const std::size_t groups = std::min<std::size_t>(whole - first, device.maxGroups[dimension]);
        run(first, groups, local);
        first += groups;
    }
    if (rest != 0)
        run(whole, 1, rest);
}

} // namespace

Sizes chooseLocalSize(const compiler::KernelInfo& kernel, const DeviceInfo& device, const Sizes& global) {
    if (const auto& required = kernel.requiredLocalSize)
        return {(*required)[0], (*required)[1], (*required)[2]};

    std::size_t budget = std::min(device.preferredGroupSize, device.maxGroupSize);
    if (kernel.observesGroups) {
        // Leave a group for every compute unit, if they can all have whole rows.
        const std::size_t items = cappedProduct(cappedProduct(global[0], global[1]), global[2]);
        budget = std::min(budget, std::max(items / device.computeUnits, preferredGroupMultiple));
    }
    Sizes local{};
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
        const std::size_t size = std::max<std::size_t>(global[dimension], 1);
        const std::size_t limit = std::min(budget, device.maxLocalSize[dimension]);
        std::size_t chosen = std::min(size & -size, std::bit_floor(limit));
        // Where the kernel cannot tell, the code generator merges groups, and the cheapest choice is as good as any.
        if (kernel.observesGroups) {
            chosen = largestDivisor(size, limit, preferredGroupMultiple);
            if (chosen == 0)
                chosen = largestDivisor(size, limit, 1);
            if (dimension == 0 && chosen < preferredGroupMultiple && size > limit && !kernel.requiresUniformGroups)
                chosen = std::bit_floor(limit);
        }
        local[dimension] = chosen;
        budget /= chosen;
    }
    return local;
}

void forEachPart(const Range& range, const DeviceInfo& device, FunctionRef<void(const WeftLaunch&)> visit) {
    if (range.empty())
        return;
    WeftLaunch part{};
    part.work_dim = range.dimensions;
    forEachRun(range, device, 2, part, [&] {
        forEachRun(range, device, 1, part, [&] { forEachRun(range, device, 0, part, [&] { visit(part); }); });
    });
}

} // namespace weft::core
