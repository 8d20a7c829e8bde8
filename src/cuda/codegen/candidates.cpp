// Which plans a kernel's variants try. Timing decides between them, so this only has to put good ones early.
#include "compiler/tile/forced_tile.hpp"
#include "compiler/tile/widen.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// A tile's copies may come to this many instructions, which bounds the time to build them.
constexpr unsigned sizeBudget = 12'000;
/// A body of this many instructions may owe them to unrolling that did harm.
constexpr unsigned largeBody = 600;
/// With fewer threads than this on each multiprocessor, a launch cannot afford to lose any.
constexpr unsigned leastThreads = 128;

/// Fences, sub-groups, inline PTX and volatile local memory are the marks of code written for warps.
bool mayCountOnWarps(Function& body, const Cooperation& cooperation) {
    return cooperation.subGroups || cooperation.ordersMemory || cooperation.waits ||
           (cooperation.localMemory && any_of(instructions(body), std::mem_fn(&Instruction::isVolatile)));
}

class Chooser {
public:
    Chooser(Function& body, const Variant& variant, const Gpu& gpu)
        : variant_(variant), gpu_(gpu), merged_(mayMerge(variant)), size_(body.getInstructionCount()),
          tileable_(canWiden(body) && !mayCountOnWarps(body, variant.kernel.cooperation)) {}

    std::vector<Plan> choose() {
        if (const auto forced = forcedTileSetting())
            return {fit(*forced)};
        plans_ = {planOf({1, 1, 1})};
        Plan compact = plans_.front();
        compact.unrolled = false;
        if (!variant_.tuned())
            return {compact};
        if (size_ > largeBody)
            plans_.push_back(compact);
        addRivals();
        return plans_;
    }

private:
    [[nodiscard]] std::uint64_t extent(unsigned d) const {
        return merged_ ? variant_.typical.items[d] : variant_.facts.localSize(d).value_or(1);
    }

    [[nodiscard]] Plan planOf(const cuda::Triple& tile, bool spread = false) const {
        const bool rows = tile != cuda::Triple{1, 1, 1};
        const auto step = static_cast<std::uint32_t>(merged_ ? warpThreads : extent(0) / tile[0]);
        return {.blocks = !merged_ ? Blocks::Groups
                          : rows   ? Blocks::Rows
                                   : Blocks::LikeGroups,
                .tile = tile,
                .step = spread && tile[0] > 1 ? std::max(step, 1U) : 1};
    }

    /// The nearest to WEFT_TILE that the kernel allows. Lanes are adjacent work-items, and copies are spread.
    [[nodiscard]] Plan fit(const ForcedTile& forced) const {
        cuda::Triple tile = {std::min(bit_floor(forced.lanes * forced.copies), 16U),
                             std::min(bit_floor(forced.rows), 8U), 1};
        for (unsigned d = 0; d < 3; ++d)
            while (tile[d] > 1 && (!tileable_ || (!merged_ && extent(d) % tile[d] != 0)))
                tile[d] /= 2;
        return planOf(tile, forced.copies > 1);
    }

    void add(const Plan& plan) {
        const Grid grid = gridFor(plan, variant_.typical, gpu_);
        std::uint64_t blockThreads = 1;
        std::uint64_t threads = 1;
        for (unsigned d = 0; d < 3; ++d) {
            if (merged_ ? plan.tile[d] > 1 && extent(d) < 4 * plan.tile[d] * (d == 0 ? plan.step : 1)
                        : extent(d) % plan.tile[d] != 0)
                return;
            blockThreads *= grid.threads[d];
            threads *= grid.threads[d] * grid.blocks[d];
        }
        const bool affordable = tileable_ && size_ * plan.tileItems() <= sizeBudget && blockThreads >= warpThreads &&
                                threads >= std::uint64_t{leastThreads} * gpu_.multiprocessors;
        if ((affordable || !plan.tiled()) && !is_contained(plans_, plan))
            plans_.push_back(plan);
    }

    /// Each list is in the order of how often its tiles won on the benchmarks. Those that do not fit drop out.
    void addRivals() {
        const auto addTiles = [&](std::initializer_list<cuda::Triple> tiles, bool spread = false) {
            for (const cuda::Triple& tile : tiles)
                add(planOf(tile, spread));
        };
        if (!merged_ && extent(1) > 1) {
            addTiles({{1, 4, 1}, {2, 2, 1}, {1, 8, 1}, {1, 2, 1}, {2, 4, 1}});
        } else if (!merged_) {
            // Local memory is usually laid out for neighbouring work-items to be in neighbouring banks.
            addTiles({{4, 1, 1}, {2, 1, 1}}, true);
            addTiles({{4, 1, 1}, {2, 1, 1}});
        } else {
            addTiles(
                {{1, 4, 4}, {1, 1, 4}, {4, 4, 1}, {1, 4, 1}, {4, 1, 1}, {1, 2, 1}, {2, 1, 1}, {16, 1, 1}, {8, 1, 1}});
            addTiles({{4, 1, 1}}, true);
        }
    }

    const Variant& variant_;
    const Gpu& gpu_;
    bool merged_;
    unsigned size_;
    bool tileable_;
    std::vector<Plan> plans_;
};

} // namespace

// Inline PTX may read the thread's and the block's ids for itself.
bool mayMerge(const Variant& variant) {
    const Cooperation& cooperation = variant.kernel.cooperation;
    return cooperation.mergeable() && !cooperation.ordersMemory;
}

std::vector<Plan> choosePlans(Function& body, const Variant& variant, const Gpu& gpu) {
    return Chooser(body, variant, gpu).choose();
}

} // namespace weft::cuda
