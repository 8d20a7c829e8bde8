#include "compiler/optimize/passes.hpp"

#include "compiler/optimize/primitives.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include <atomic>
#include <fstream>

namespace weft::compiler {
using namespace llvm;
namespace {

/// LLVM 22's InstCombine folds a masked load into a select on the same mask, and so moves it past any stores between
/// them (its issue 215453). It does not look through a freeze.
struct PinMaskedLoads : PassInfoMixin<PinMaskedLoads> {
    static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
        for (Instruction& load : instructions(function)) {
            if (!PatternMatch::match(&load, PatternMatch::m_Intrinsic<Intrinsic::masked_load>()) ||
                all_of(load.users(), IsaPred<FreezeInst>))
                continue;
            Value* frozen = IRBuilder<>(load.getNextNode()).CreateFreeze(&load);
            load.replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
        }
        return PreservedAnalyses::allInSet<CFGAnalyses>();
    }
};

} // namespace

void runPasses(Function& function, StringRef pipeline, TargetMachine* machine) {
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
    PassBuilder builder(machine);

    // Kernels have no C library, so no pass may invent a call into one.
    TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
    library.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });

    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& passes, auto) {
        if (name == "combine") {
            passes.addPass(PinMaskedLoads());
            passes.addPass(InstCombinePass());
        } else if (name == "infer-spaces") {
            passes.addPass(InferAddressSpacesPass(GenericSpace));
        } else {
            return false;
        }
        return true;
    });

    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager& passes, auto) {
        if (name == "narrow-indvars")
            passes.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
        return name == "narrow-indvars";
    });

    FunctionPassManager passes;
    cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(function, functions);
}

void removeUnused(Module& module) {
    for (bool changed = true; changed;) {
        changed = false;
        const auto drop = [&](auto&& objects) {
            for (auto& object : make_early_inc_range(objects)) {
                object.removeDeadConstantUsers();
                if (object.use_empty() && (object.hasLocalLinkage() || object.isDeclaration())) {
                    object.eraseFromParent();
                    changed = true;
                }
            }
        };
        drop(module.functions());
        drop(module.globals());
    }
}

void dump(const Module& module, StringRef kernel, StringRef step) {
    if (settings().dump.empty())
        return;
    std::string text;
    raw_string_ostream(text) << module;
    dump(text, kernel, (step + ".ll").str());

    std::string faults;
    raw_string_ostream stream(faults);
    if (verifyModule(module, &stream))
        fail(CL_OUT_OF_RESOURCES, "the step '{}' left invalid IR: {}", step.str(), faults);
}

void dump(StringRef text, StringRef kernel, StringRef suffix) {
    static std::atomic<unsigned> count;
    if (!settings().dump.empty())
        std::ofstream(fmt::format("{}/{:03}-{}.{}", settings().dump, count++, kernel.str(), suffix.str()))
            << text.str();
}

} // namespace weft::compiler
