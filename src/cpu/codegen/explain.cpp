#include "cpu/codegen/explain.hpp"

#include "compiler/optimize/passes.hpp"
#include "compiler/tile/cost.hpp"
#include "compiler/tile/explanation.hpp"
#include "compiler/tile/span.hpp"
#include "cpu/codegen/host.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

std::string describeLanes(const Instruction& access, const Shapes& shapes) {
    const Shape address = shapes.of(getLoadStorePointerOperand(&access));
    const char* test = address.kind == Shape::Likely ? ", where a test at run time confirms it" : "";
    if (shapes.tiling().tile.width == 1)
        return "for one work-item at a time";
    if (address.patterned() && address.stride == 0)
        return fmt::format("one address for all lanes{}", test);
    if (const std::optional<Span> span = Span::of(access, shapes))
        return fmt::format("{}{}", span->inOrder() ? "consecutive" : "close together, with a shuffle", test);
    if (shapes.runsDownRows(access))
        return "lanes are apart and rows adjacent, so it is transposed";
    if (address.patterned())
        return fmt::format("lanes are {} bytes apart, so each goes alone", std::abs(address.stride));
    return fmt::format("no known pattern, so it is a {}", isa<LoadInst>(access) ? "gather" : "scatter");
}

std::string describeAccess(const Instruction& access, const Shapes& shapes, bool masked) {
    const bool shared = shapes.tiling().tile.rows > 1 && !shapes.of(&access).byRow && isa<LoadInst>(access);
    return describeLanes(access, shapes) + (shared ? "; the rows share it" : "") + (masked ? "; under a mask" : "");
}

std::string describeTile(const Plan& plan, const Variant& variant, Layout layout) {
    const Tile& tile = plan.tile();
    if (tile.items() == 1)
        return variant.kernel.cooperation.waits ? "Work-items run one at a time, since a loop may wait for another"
                                                : "Work-items run one at a time";
    const std::string lanes =
        layout == Layout::Flat ? "in the group's linear order" : fmt::format("along dimension {}", tile.laneAxis);
    return fmt::format("A tile is {} lanes {}", tile.width, lanes) +
           (tile.rows > 1 ? fmt::format(" by {} rows along dimension {}", tile.rows, tile.rowAxis) : "");
}

std::string explainRegion(const Plan& plan, const Variant& variant, Layout layout) {
    const NormalCopy body(*plan.body);
    const ControlTree tree(body.function());
    const Shapes shapes(tree, plan.regular.value_or(plan.general));
    Explanation explanation(variant.kernel.info, shapes, "tile");
    const auto count = [&](const Instruction& instruction, double cycles, bool masked) {
        explanation.add(instruction, cycles,
                        isa<LoadInst, StoreInst>(instruction) ? describeAccess(instruction, shapes, masked) : "");
    };
    const Cost cost = estimateCost(shapes, Profile(tree), host().machine, count);
    return fmt::format("{}; the forecast is {:.2f} cycles a work-item.\n{}{}", describeTile(plan, variant, layout),
                       cost.cyclesPerItem,
                       shapes.assumptions().empty() ? "" : "Tiles at an edge fail a test, and take slower code.\n",
                       explanation.text());
}

} // namespace

void explain(const Variant& variant, Layout layout, ArrayRef<Plan> plans) {
    if (settings().dump.empty())
        return;
    std::string text =
        layout == Layout::Merged ? "Groups are merged, so the local size does not matter.\n"
        : plans.size() == 1
            ? "Each group runs on one thread.\n"
            : fmt::format("Each group runs on one thread, in {} regions between barriers.\n", plans.size());
    for (const auto [index, plan] : enumerate(plans))
        text +=
            (plans.size() > 1 ? fmt::format("\nRegion {}. ", index + 1) : "") + explainRegion(plan, variant, layout);
    dump(text, variant.kernel.info.name, "explained.txt");
}

} // namespace weft::cpu
