// Looks at a warp as the tiler would at a tile, to tell the kernel's author what coalesces and what diverges.
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/explanation.hpp"
#include "compiler/tile/profile.hpp"
#include "cuda/codegen/steps.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

constexpr std::uint64_t sectorBytes = 32;
constexpr std::uint64_t bankBytes = 4;
/// Costs count the sectors that the cache serves. About this many instructions issue in the time of one.
constexpr double instructionsPerSector = 4;

struct Access {
    double cost;
    std::string pattern;
};

Access judgeLocal(const Shape& address, std::uint64_t bytes, std::uint64_t lanes) {
    const auto rounds = static_cast<double>(divideCeil(bytes, bankBytes));
    if (!address.patterned())
        return {3 * rounds, "no known pattern, so banks may conflict"};
    const std::uint64_t words = std::max<std::uint64_t>(std::abs(address.stride) / std::max(bytes, bankBytes), 1);
    const std::uint64_t ways = std::max<std::uint64_t>(std::gcd(words, warpThreads) * lanes / warpThreads, 1);
    return {rounds * static_cast<double>(ways),
            ways > 1 ? fmt::format("a {}-way conflict of banks", ways) : "no conflict of banks"};
}

Access judge(const Instruction& access, const Shapes& shapes) {
    const Shape address = shapes.of(getLoadStorePointerOperand(&access));
    const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    const std::uint64_t lanes = shapes.tiling().tile.width;
    const auto sectors = [&](std::uint64_t each) {
        return static_cast<double>(divideCeil(warpThreads * each, sectorBytes));
    };
    const unsigned space = getLoadStoreAddressSpace(&access);
    if (space == PrivateSpace)
        return {sectors(bytes), "it is on the stack, not in registers"};
    if (address.patterned() && address.stride == 0)
        return {1, "one address for neighbouring work-items"};
    if (space == LocalSpace)
        return judgeLocal(address, bytes, lanes);
    const std::uint64_t stride = std::abs(address.stride);
    if (!address.patterned())
        return {sectors(std::max(bytes, sectorBytes)), "no known pattern, so it may not coalesce"};
    if (stride <= bytes)
        return {sectors(stride), "coalesced"};
    return {sectors(std::min(stride, std::max(bytes, sectorBytes))),
            fmt::format("neighbouring work-items are {} bytes apart", stride)};
}

std::string describePlan(const Plan& plan) {
    return fmt::format("{}\nEach thread runs {} x {} x {} work-items, unless timing finds a better tile.\n",
                       plan.merged ? "Groups are merged into blocks of Weft's choice." : "Each group is one block.",
                       plan.tile[0], plan.tile[1], plan.tile[2]);
}

} // namespace

void explain(Function& body, const Variant& variant, const Plan& plan) {
    if (settings().dump.empty())
        return;
    const std::uint64_t row = plan.merged ? variant.typical.items[0] : variant.typical.local_size[0];
    const auto extent = static_cast<std::uint32_t>(std::min<std::uint64_t>(row, Tiling::unbounded));
    const unsigned lanes = std::min(warpThreads, bit_floor(extent));
    const NormalCopy copy(body);
    const ControlTree tree(copy.function());
    const Shapes shapes(tree, {.tile = {.width = lanes, .rows = warpThreads / lanes}, .laneExtent = extent});
    const Profile profile(tree);

    Explanation explanation(variant.kernel.info, shapes, "warp");
    for (const Instruction& instruction : instructions(copy.function())) {
        Access access{isa<PHINode>(instruction) ? 0 : 1 / instructionsPerSector, ""};
        if (isa<LoadInst, StoreInst>(instruction))
            access = judge(instruction, shapes);
        else if (instruction.isAtomic())
            access.cost = warpThreads;
        explanation.add(instruction, access.cost * profile.frequency(*instruction.getParent()), access.pattern);
    }
    dump(describePlan(plan) + explanation.text(), variant.kernel.info.name, "explained.txt");
}

} // namespace weft::cuda
