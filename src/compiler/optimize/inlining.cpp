#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "support/error.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Past this many instructions in all its copies, a function that can remain a call does.
constexpr std::size_t copyBudget = 60'000;
constexpr std::size_t instructionLimit = 4'000'000;

bool isLate(const Function& function) {
    return function.hasFnAttribute(Attribute::NoInline) && !function.hasFnAttribute(Attribute::Cold);
}

SmallVector<CallInst*> callsToDefinitions(Function& function) {
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<CallInst>(&instruction))
            if (const Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration())
                calls.push_back(call);
    return calls;
}

/// Last call first: inlining splits the caller's block, and so moves only the code up to the next call.
void inlineAll(ArrayRef<CallInst*> calls) {
    for (CallInst* call : reverse(calls)) {
        InlineFunctionInfo info;
        InlineFunction(*call, info);
    }
}

class Inliner {
public:
    /// Flattens callees first, so that each is cleaned once rather than once for every copy.
    void flatten(Function& function) {
        SmallVector<CallInst*> calls = callsToDefinitions(function);
        DenseMap<const Function*, std::size_t> copies;
        for (const CallInst* call : calls) {
            Function& callee = *call->getCalledFunction();
            if (!sizes_.contains(&callee))
                flatten(callee);
            ++copies[&callee];
        }

        std::size_t size = function.getInstructionCount();
        for (auto& [callee, count] : copies) {
            const std::size_t calleeSize = sizes_.lookup(callee);
            const bool overBudget = count > 1 && calleeSize > 200 && calleeSize * count > copyBudget;
            if (callee->hasFnAttribute(Attribute::NoInline) || (overBudget && !needsInlining(*callee)))
                count = 0;
            size += calleeSize * count;
        }
        require(size <= instructionLimit, CL_OUT_OF_RESOURCES,
                "with its calls inlined, {} would pass the limit of {} instructions", function.getName().str(),
                instructionLimit);
        erase_if(calls, [&](const CallInst* call) { return copies.lookup(call->getCalledFunction()) == 0; });
        inlineAll(calls);

        // `restrict` says nothing about what other work-items write before a barrier.
        for (Argument& argument : function.args())
            argument.removeAttr(Attribute::NoAlias);
        if (isa<AllocaInst>(function.getEntryBlock().front()))
            runPasses(function, "sroa<modify-cfg>,early-cse,simplifycfg");
        sizes_[&function] = function.getInstructionCount();
    }

private:
    static bool needsInlining(const Function& function) {
        return usesPrimitives(function) || any_of(instructions(function), [](const Instruction& instruction) {
                   const auto* call = dyn_cast<CallInst>(&instruction);
                   return instruction.isAtomic() || instruction.isVolatile() ||
                          (call && call->getCalledFunction() && isLate(*call->getCalledFunction()));
               });
    }

    DenseMap<const Function*, std::size_t> sizes_;
};

} // namespace

void inlineCalls(Function& kernel) {
    Inliner().flatten(kernel);
}

bool inlineLateCalls(Function& kernel) {
    for (bool any = false;; any = true) {
        SmallVector<CallInst*> calls = callsToDefinitions(kernel);
        erase_if(calls, [](const CallInst* call) { return !isLate(*call->getCalledFunction()); });
        if (calls.empty())
            return any;
        inlineAll(calls);
    }
}

} // namespace weft::compiler
