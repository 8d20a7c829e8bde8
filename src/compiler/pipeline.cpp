#include "compiler/pipeline.hpp"

#include "compiler/check/check.hpp"
#include "compiler/compiler_stack.hpp"
#include "compiler/debug/debug_info.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "support/debugging.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr StringLiteral kernelName = "weft.kernel";
constexpr unsigned unrollRounds = 6;

bool allowsReassociation(const Function& function) {
    return any_of(instructions(function), [](const Instruction& instruction) {
        return isa<FPMathOperator>(instruction) && instruction.hasAllowReassoc();
    });
}

std::uint64_t estimateWork(Function& function) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    std::uint64_t work = 0;
    for (const BasicBlock& block : function)
        work += block.size() << 4 * std::min(loops.getLoopDepth(&block), 2U);
    return work;
}

void unrollRepeatedly(Function& body, const Variant& variant) {
    runPasses(body, "loop-simplify,lcssa,loop(loop-rotate)");
    // Unrolling one loop can reveal the trip count of another.
    for (unsigned round = 0; round < unrollRounds && unrollLoops(body, variant); ++round) {
        bindFacts(body, variant.facts);
        runPasses(body, "sroa<modify-cfg>,early-cse,combine,simplifycfg,loop-simplify,lcssa");
    }
}

} // namespace

Prepared prepare(const Executable& program, const KernelInfo& kernel, const Target& target) {
    LLVMContext context;
    throwDiagnostics(context);
    std::optional<check::Table> checks;
    bool pinned = false;
    const std::unique_ptr<Module> module = program.extract(kernel, context, [&](Function& source) {
        if (!target.gpu && checking() && !kernel.hidden)
            checks = check::markObjects(source, kernel, program.bitcode());
        else
            pinned = !target.gpu && wantsVariables(*source.getParent());
        if (pinned)
            pinVariables(*source.getParent());
    });
    // With 64-bit integers not native, the optimiser keeps 32-bit arithmetic narrow, which halves its lanes' width.
    module->setDataLayout(module->getDataLayoutStr() + "-n8:16:32");
    dump(*module, kernel.name, "extracted");
    Function& entry = *module->getFunction(kernelName);

    if (target.gpu)
        for (Function& function : *module)
            approximateDivisions(function);
    describePrimitives(*module);
    bindTarget(*module, target);
    for (Function& function : *module)
        guardDivisions(function);
    inlineCalls(entry);
    runPasses(entry, "sroa<modify-cfg>,early-cse,simplifycfg,infer-spaces");
    forwardConstantCopies(entry);
    removeUnused(*module);
    gatherVariables(entry);
    if (checks)
        check::insertChecks(entry, kernel, target, std::move(*checks));
    if (allowsReassociation(entry))
        runPasses(entry, "combine,reassociate,combine");
    for (Function& function : *module)
        settleArithmetic(function, target);
    describePrimitives(*module);
    if (!pinned && relaxVolatileConstants(entry))
        runPasses(entry, "sroa<modify-cfg>");
    runPasses(entry, "combine,simplifycfg");
    removeUnused(*module);
    dump(*module, kernel.name, "prepared");

    Prepared prepared;
    prepared.info = kernel;
    prepared.target = target;
    prepared.cooperation = findCooperation(entry);
    prepared.work = estimateWork(entry);
    findFactOffsets(entry, prepared);
    raw_string_ostream stream(prepared.bitcode);
    WriteBitcodeToFile(*module, stream);
    return prepared;
}

Body specialize(const Variant& variant, Layout layout, LLVMContext& context, bool otherComponents) {
    auto module = cantFail(parseBitcodeFile({variant.kernel.bitcode, "kernel"}, context));
    Function& body = bindIds(*module->getFunction(kernelName), variant, layout);

    bindFacts(body, variant.facts);
    if (inlineLateCalls(body)) {
        bindFacts(body, variant.facts);
        runPasses(body, "sroa<modify-cfg>,sccp,simplifycfg,infer-spaces");
    }
    markMemory(body, variant);
    runPasses(body, "early-cse,combine,simplifycfg");
    unrollRepeatedly(body, variant);
    const bool computesOnVectors = any_of(instructions(body), [](const Instruction& instruction) {
        return isa<BinaryOperator, IntrinsicInst>(instruction) && instruction.getType()->isVectorTy();
    });
    const ComponentChoice components = chooseComponents(body);
    if (variant.kernel.target.gpu || components.split != otherComponents)
        runPasses(body, "scalarizer,early-cse");
    if (variant.tuned()) {
        runPasses(body, "loop-mssa(licm<allowspeculation>,simple-loop-unswitch),loop(narrow-indvars,loop-deletion),"
                        "gvn<no-pre;no-load-pre>,correlated-propagation,dse,combine,adce");
        // Merging two accesses drops what was known about them.
        markMemory(body, variant);
    }
    runPasses(body, "simplifycfg");
    removeUnused(*module);
    dump(*module, variant.kernel.info.name, "specialized");
    return {.module = std::move(module), .function = &body, .componentsInDoubt = computesOnVectors && components.close};
}

} // namespace weft::compiler
