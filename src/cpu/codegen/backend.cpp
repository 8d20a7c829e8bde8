// The CPU's half of the kernel compiler, from one work-item's body to machine code.
#include "cpu/codegen/backend.hpp"

#include "compiler/compiler_stack.hpp"
#include "compiler/optimize/passes.hpp"
#include "cpu/codegen/dwarf.hpp"
#include "cpu/codegen/entry.hpp"
#include "cpu/codegen/explain.hpp"
#include "cpu/codegen/host.hpp"
#include "cpu/codegen/loaded_code.hpp"
#include "cpu/codegen/lowering.hpp"
#include "cpu/codegen/native.hpp"
#include "cpu/codegen/tile_loops.hpp"
#include "cpu/codegen/trial.hpp"
#include "support/debugging.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

constexpr unsigned bandTiles = 8;
/// Bands are never so tall that the launch has fewer units than this.
constexpr std::uint64_t fewestUnits = 256;
constexpr LengthLimit longestToCleanUp{.function = 30'000, .block = 15'000};
constexpr LengthLimit longestToEmit{.function = 9'000, .block = 4'500};
/// A cut within a hot loop can halve its speed, which is worse than a longer build that nobody waits for.
constexpr LengthLimit longestToEmitTuned{.function = 30'000, .block = 6'000};

Tile stepFor(const Plan& plan, const WeftLaunch& typical) {
    Tile step = plan.tile();
    const std::uint64_t tiles = typical.items[0] * typical.items[1] * typical.items[2] / step.items();
    if (plan.banded)
        step.rows *= std::clamp<std::uint64_t>(tiles / fewestUnits, 1, std::max(bandTiles, 32 / step.rows));
    return step;
}

Schedule scheduleFor(const Variant& variant, Layout layout, const Regions& regions, ArrayRef<Plan> plans) {
    return {.step = layout == Layout::Merged ? stepFor(plans.front(), variant.typical) : Tile{},
            .merged = layout == Layout::Merged,
            .ordered = variant.kernel.cooperation.waits,
            .groupSlots = regions.list.size() > 1,
            .tileSlots = plans.front().tile().items(),
            .slotBytes = regions.slotBytes};
}

void cleanUp(Function& entry, const Variant& variant, TargetMachine* machine) {
    relaxGroupAtomics(entry);
    if (variant.tuned()) {
        runPasses(entry, "sroa<modify-cfg>,simplifycfg,early-cse<memssa>,combine,simplifycfg,loop-simplify", machine);
        hoistScalars(entry);
        runPasses(entry,
                  "loop(indvars,loop-deletion),early-cse<memssa>,aggressive-instcombine,combine,adce,simplifycfg",
                  machine);
        streamlineLaneIndices(entry);
    } else if (machine->getOptLevel() != CodeGenOptLevel::None) {
        runPasses(entry, "sroa<modify-cfg>,early-cse,adce,simplifycfg", machine);
    }
    if (!host().machine.maskRegisters &&
        any_of(instructions(entry), [](const Instruction& each) { return each.getType()->isVectorTy(); })) {
        keepMasksWide(entry, host().machine.vectorBytes);
        runPasses(entry, "early-cse,adce", machine);
    }
    if (padOddVectors(entry))
        runPasses(entry, "adce", machine);
}

class Backend : public core::Backend {
public:
    [[nodiscard]] std::string identity() const override {
        return fmt::format("cpu {} {} {} {} {} {}", host().model, host().features, host().machine.vectorBytes,
                           settings().tile, checking(), underDebugger());
    }

    [[nodiscard]] compiler::Target target() const override {
        return {.subGroupWidth = host().machine.lanes(), .gpu = false, .fma = host().fma};
    }

    [[nodiscard]] std::string generate(const Variant& variant) const override {
        const std::string& name = variant.kernel.info.name;
        LLVMContext context;
        throwDiagnostics(context);
        context.setDiscardValueNames(settings().dump.empty());
        const Layout layout = chooseLayout(variant);
        Body body = specialize(variant, layout, context);
        const auto markSums = [&] { return markDeferrableSums(*body.function, variant.kernel.cooperation); };
        bool defersSums = variant.tuned() && markSums();
        const Trial trial = Trial::of(variant, body, defersSums);
        if (trial.otherComponents || trial.immediateSums) {
            body = specialize(variant, layout, context, trial.otherComponents);
            defersSums = !trial.immediateSums && markSums();
        }
        Module& module = *body.module;
        const Regions regions = splitIntoRegions(*body.function, variant.facts, layout);
        Generator generator(variant.tuned());
        generator.adopt(module);
        const PlanRequest request{.variant = variant,
                                  .layout = layout,
                                  .rank = trial.rank,
                                  .tileSlotBytes = regions.list.size() > 1 ? 0 : regions.slotBytes,
                                  .machine = generator.machine()};
        std::vector<Plan> plans;
        for (const Region& region : regions.list) {
            isolateWorkItem(*region.function);
            const Tile& tile = plans.emplace_back(planRegion(*region.function, request)).tile();
            log("builds", "{}: candidate {}, region {}: a tile of {} along {} by {} along {}", name, variant.candidate,
                plans.size() - 1, tile.width, tile.laneAxis, tile.rows, tile.rowAxis);
        }
        if (trial.rank > 0 && none_of(plans, std::mem_fn(&Plan::rival)))
            return {};
        dump(module, name, "regions");
        explain(variant, layout, plans);

        Schedule schedule = scheduleFor(variant, layout, regions, plans);
        schedule.defersSums = defersSums;
        schedule.fewThreads = trial.fewThreads;
        SmallVector<Function*> loops;
        for (const auto [region, plan] : zip_equal(regions.list, plans))
            loops.push_back(
                &buildTileLoops(*region.function, plan, extentsOf(variant, layout), layout, schedule.step.rows));
        buildEntry(regions, loops, schedule);
        removeUnused(module);
        dump(module, name, "tiled");

        Generator::tuneForHost(module);
        if (!variant.tuned() || any_of(plans, std::mem_fn(&Plan::keepsOrder)))
            generator.keepOrder();
        const bool hasty = any_of(plans, std::mem_fn(&Plan::hasty));
        if (hasty)
            generator.machine()->setOptLevel(CodeGenOptLevel::None);
        else
            outlineLongFunctions(module, longestToCleanUp);
        for (Function& function : module)
            if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Cold))
                cleanUp(function, variant, generator.machine());
        dump(module, name, "final");
        if (!hasty)
            outlineLongFunctions(module, variant.tuned() ? longestToEmitTuned : longestToEmit);
        describeInDwarf(module, name);
        return std::string(reinterpret_cast<const char*>(&schedule), sizeof schedule) +
               generator.emitObject(module, name);
    }

    [[nodiscard]] std::unique_ptr<const core::Code> load(const std::string& native) const override {
        Schedule schedule;
        std::memcpy(&schedule, native.data(), sizeof schedule);
        return loadCode(schedule, std::string_view(native).substr(sizeof schedule));
    }
};

} // namespace

const core::Backend& backend() {
    static const Backend instance;
    return instance;
}

unsigned vectorBytes() {
    return host().machine.vectorBytes;
}

} // namespace weft::cpu
