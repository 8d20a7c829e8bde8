#include "compiler/compiler_stack.hpp"
#include "compiler/optimize/passes.hpp"
#include "cuda/codegen/steps.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

void retarget(Function& entry, TargetMachine& machine) {
    Module& module = *entry.getParent();
    StripDebugInfo(module);
    lowerPrimitives(module);
    nameWholeWarps(entry, machine);
    lowerAtomics(module);
    removeUnused(module);
    retargetAddressSpaces(entry);
    module.setTargetTriple(machine.getTargetTriple());
    module.setDataLayout(machine.createDataLayout());
    // A program's function may be named like an instruction, or hold characters that PTX does not allow.
    for (Function& function : module)
        if (function.hasLocalLinkage())
            function.setName("weft_function");
}

void optimize(Function& entry, const Plan& plan, TargetMachine& machine) {
    runPasses(entry, "infer-address-spaces,early-cse,combine,simplifycfg,loop-mssa(licm<allowspeculation>)", &machine);
    // The tile's work-items often read the same memory.
    if (plan.tiled())
        runPasses(entry, "separate-const-offset-from-gep,early-cse<memssa>,gvn<no-pre;no-load-pre>", &machine);
    if (plan.unrolled)
        requestUnrolling(entry);
    runPasses(entry,
              "loop-unroll<O2>,sroa<modify-cfg>,early-cse<memssa>,combine,"
              "simplifycfg",
              &machine);
}

} // namespace

std::optional<Ptx> generatePtx(const Variant& variant, const Gpu& gpu) {
    const std::string& kernel = variant.kernel.info.name;
    LLVMContext context;
    throwDiagnostics(context);
    context.setDiscardValueNames(settings().dump.empty());
    const Layout layout = mayMerge(variant) ? Layout::Merged : Layout::Grouped;
    Body body = specialize(variant, layout, context);

    const std::vector<Plan> plans = choosePlans(*body.function, variant, gpu);
    if (variant.candidate > plans.size())
        return std::nullopt;
    const Plan& plan = plans[std::max(variant.candidate, 1U) - 1];
    if (variant.tuned() && !plan.unrolled)
        body =
            specialize({.kernel = variant.kernel, .facts = variant.facts, .typical = variant.typical}, layout, context);
    log("builds", "{}: candidate {}: {} blocks, a tile of {}x{}x{} with a step of {}{}", kernel, variant.candidate,
        plan.merged() ? plan.blocks == Blocks::Rows ? "row" : "merged" : "group", plan.tile[0], plan.tile[1],
        plan.tile[2], plan.step, plan.unrolled ? "" : ", compact");
    explain(*body.function, variant, plan);
    Function& entry = buildEntry(*body.function, variant, plan, gpu);

    const std::unique_ptr<TargetMachine> machine = createMachine(gpu);
    retarget(entry, *machine);
    dump(*body.module, kernel, "retargeted");
    optimize(entry, plan, *machine);
    raiseAlignments(entry, variant);
    dump(*body.module, kernel, "final");

    Ptx ptx{.plan = plan, .entry = entry.getName().str(), .text = emitPtx(*body.module, *machine)};
    dump(ptx.text, kernel, "ptx");
    return ptx;
}

} // namespace weft::cuda
