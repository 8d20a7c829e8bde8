// The CPU's half of the kernel compiler, from one work-item's body to machine code.
#include "cpu/codegen/backend.hpp"

#include "compiler/compiler_stack.hpp"
#include "compiler/optimize/passes.hpp"
#include "cpu/codegen/entry.hpp"
#include "cpu/codegen/host.hpp"
#include "cpu/codegen/loaded_code.hpp"
#include "cpu/codegen/lowering.hpp"
#include "cpu/codegen/native.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/IR/Module.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

Schedule scheduleFor(const Variant& variant, Layout layout, const Regions& regions, ArrayRef<Plan> plans) {
    return {.step = layout == Layout::Merged ? plans.front().tile() : Tile{},
            .merged = layout == Layout::Merged,
            .ordered = variant.kernel.cooperation.waits,
            .groupSlots = regions.list.size() > 1,
            .tileSlots = plans.front().tile().items(),
            .slotBytes = regions.slotBytes};
}

void cleanUp(Function& entry, const Variant& variant, TargetMachine* machine) {
    relaxGroupAtomics(entry);
    if (variant.tuned())
        runPasses(
            entry,
            "sroa<modify-cfg>,simplifycfg,early-cse<memssa>,combine,simplifycfg,loop-mssa(licm<allowspeculation>),"
            "loop(indvars,loop-deletion),early-cse<memssa>,combine,adce,simplifycfg",
            machine);
    else
        runPasses(entry, "sroa<modify-cfg>,early-cse,adce,simplifycfg", machine);
    if (!host().machine.maskRegisters) {
        keepMasksWide(entry);
        runPasses(entry, "early-cse,adce", machine);
    }
}

class Backend : public core::Backend {
public:
    [[nodiscard]] std::string identity() const override {
        return fmt::format("cpu {} {} {}", host().model, host().features, settings().tile);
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
        const Body body = specialize(variant, layout, context);
        Module& module = *body.module;

        const Regions regions = splitIntoRegions(*body.function, variant.facts, layout);
        std::vector<Plan> plans;
        for (const Region& region : regions.list) {
            const Tile& tile = plans.emplace_back(planRegion(*region.function, variant, layout)).tile();
            log("builds", "{}: candidate {}, region {}: a tile of {} along {} by {} along {}", name, variant.candidate,
                plans.size() - 1, tile.width, tile.laneAxis, tile.rows, tile.rowAxis);
        }
        if (variant.candidate > 1 && none_of(plans, std::mem_fn(&Plan::rival)))
            return {};
        dump(module, name, "regions");

        const Schedule schedule = scheduleFor(variant, layout, regions, plans);
        Function& entry = buildEntry(regions, plans, schedule, variant, layout);
        removeUnused(module);
        dump(module, name, "tiled");

        const Generator generator(variant.tuned());
        generator.adopt(module);
        cleanUp(entry, variant, generator.machine());
        dump(module, name, "final");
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
