#include "compiler/frontend/inexact_division.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
using namespace llvm;
namespace {

bool callsSquareRoot(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->isDeclaration() && callee->getName().starts_with("_Z4sqrt") && call->arg_size() == 1 &&
           call->getArgOperand(0)->getType() == call->getType();
}

} // namespace

void markInexactDivisions(Module& module, const CompileOptions& options) {
    if (is_contained(options.clangArguments, "-cl-fp32-correctly-rounded-divide-sqrt"))
        return;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (instruction.getType()->getScalarType()->isFloatTy() &&
                (instruction.getOpcode() == Instruction::FDiv || callsSquareRoot(instruction)))
                instruction.setMetadata(inexactTag, MDNode::get(module.getContext(), {}));
}

} // namespace weft::compiler
