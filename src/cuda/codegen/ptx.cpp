#include "compiler/compiler_stack.hpp"
#include "compiler/optimize/passes.hpp"
#include "cuda/codegen/steps.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <fmt/ranges.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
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

/// Takes constants out of addresses, so that nearby accesses show how far apart they are, and may share a load.
void shareAddresses(Function& entry, TargetMachine& machine) {
    hideWrappingIndices(entry);
    // An index that is known not to be negative has been extended in another way than its neighbours.
    for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
        if (!isa<ZExtInst>(instruction) || !instruction.hasNonNeg() || !instruction.getType()->isIntegerTy(64))
            continue;
        if (const auto* sum = dyn_cast<OverflowingBinaryOperator>(instruction.getOperand(0));
            !sum || sum->hasNoSignedWrap()) {
            instruction.replaceAllUsesWith(
                IRBuilder<>(&instruction).CreateSExt(instruction.getOperand(0), instruction.getType()));
            instruction.eraseFromParent();
        }
    }
    runPasses(entry, "separate-const-offset-from-gep,early-cse<memssa>,gvn<no-pre;no-load-pre>", &machine);
}

void optimize(Function& entry, const Variant& variant, const Plan& plan, const Gpu& gpu, TargetMachine& machine) {
    runPasses(entry, "infer-address-spaces,early-cse,combine,simplifycfg,loop-mssa(licm<allowspeculation>)", &machine);
    if (plan.tiled())
        shareAddresses(entry, machine);
    if (plan.unroll > 1)
        requestUnrolling(entry, plan.unroll);
    runPasses(entry, "loop-unroll<O2>,sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg", &machine);
    if (variant.tuned())
        shareAddresses(entry, machine);
    if (plan.earlyLoads)
        hoistLoads(entry, std::max(plan.unroll, 32U));
    raiseAlignments(entry, variant);
    if (variant.tuned()) {
        joinLoads(entry);
        if (gpu.sumsBytes())
            packByteSums(entry);
        addWordsBeforeProducts(entry);
        predicateUpdates(entry);
        runPasses(entry, plan.pairs ? "adce,slp-vectorizer,early-cse" : "adce", &machine);
    }
    if (plan.exchangesLoads || plan.exchangesStores) {
        exchangeRows(entry, plan);
        runPasses(entry, "early-cse", &machine);
    }
    hideConstants(entry);
    for (Function& function : *entry.getParent())
        if (!function.isDeclaration())
            hideWrappingIndices(function);
}

std::string describe(const Plan& plan) {
    std::string text =
        fmt::format("{}, a tile of {}{}, {} threads, width {}, {} rounds, unrolled by {}, {} residents",
                    plan.merged ? "merged" : "in groups", fmt::join(plan.tile, "x"), plan.spread ? " spread" : "",
                    plan.threads, plan.width, plan.rounds, plan.unroll, plan.residents);
    for (const auto& [isOn, name] : {std::pair{plan.earlyLoads, ", early loads"},
                                     {plan.gathersSums, ", gathered sums"},
                                     {plan.pairs, ", pairs"},
                                     {plan.selects, ", selected elements"},
                                     {plan.exchangesLoads, ", exchanged loads"},
                                     {plan.exchangesStores, ", exchanged stores"},
                                     {plan.caching == Caching::Ahead, ", fetching ahead"},
                                     {plan.caching == Caching::Streaming, ", streaming"},
                                     {plan.reversible, ", reversible"}})
        text += isOn ? name : "";
    return text;
}

} // namespace

std::optional<Ptx> generatePtx(const Variant& variant, const Gpu& gpu) {
    const std::string& kernel = variant.kernel.info.name;
    LLVMContext context;
    throwDiagnostics(context);
    context.setDiscardValueNames(settings().dump.empty());
    const Layout layout = mayMerge(variant) ? Layout::Merged : Layout::Grouped;
    std::vector<TextureUse> textures;
    const auto bodyOf = [&](const Variant& wanted) {
        Body made = specialize(wanted, layout, context);
        replaceSwapLoops(*made.function);
        textures = bindTextures(*made.function, variant.kernel.info);
        return made;
    };
    Body body = bodyOf(variant);

    const std::optional<Plan> chosen = choosePlan(*body.function, variant, gpu);
    if (!chosen)
        return std::nullopt;
    const Plan& plan = *chosen;
    if (variant.tuned() && plan.unroll == 0)
        body = bodyOf({.kernel = variant.kernel, .facts = variant.facts, .typical = variant.typical});
    log("builds", "{}: candidate {}: {}", kernel, variant.candidate, describe(plan));
    explain(*body.function, variant, plan);
    if (plan.selects) {
        selectElements(*body.function);
        runPasses(*body.function, "adce,sroa<modify-cfg>,early-cse,combine,simplifycfg");
    }
    if (plan.gathersSums)
        markGatherableSums(*body.function, variant);
    Function& entry = buildEntry(*body.function, variant, plan, gpu, textures.size());
    if (plan.gathersSums)
        gatherSums(entry);

    const std::unique_ptr<TargetMachine> machine = createMachine(gpu);
    retarget(entry, *machine);
    dump(*body.module, kernel, "retargeted");
    optimize(entry, variant, plan, gpu, *machine);
    dump(*body.module, kernel, "final");

    Ptx ptx{.plan = plan,
            .textures = std::move(textures),
            .entry = entry.getName().str(),
            .text = withoutFusedExtremes(withoutShortNegations(emitPtx(*body.module, *machine, plan.caching)))};
    dump(ptx.text, kernel, "ptx");
    return ptx;
}

} // namespace weft::cuda
