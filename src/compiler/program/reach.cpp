#include "compiler/program/reach.hpp"

#include "compiler/program/bitcode.hpp"
#include "support/error.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {
namespace {

/// A block's literal holds the address of its function, but is always called directly, so addresses do not count.
void addVariables(llvm::Constant& constant, Reach& uses) {
    if (llvm::isa<llvm::ConstantData>(constant))
        return;
    for (llvm::GlobalValue* global : mentionedBy(constant))
        if (llvm::isa<llvm::GlobalVariable>(global))
            uses.globals.insert(global);
}

void addUses(llvm::Instruction& instruction, Reach& uses) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        if (call->isInlineAsm())
            uses.hasAssembly = true;
        else if (llvm::Function* callee = call->getCalledFunction())
            uses.globals.insert(callee);
        else
            fail(CL_BUILD_PROGRAM_FAILURE, "error: '{}' calls '{}' through a pointer or with the wrong arguments",
                 sourceName(*call->getFunction()).str(), call->getCalledOperand()->getName().str());
    } else if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        const auto bytes = slot->getAllocationSize(slot->getDataLayout());
        require(bytes.has_value(), CL_BUILD_PROGRAM_FAILURE, "error: '{}' allocates a variable amount of memory",
                sourceName(*slot->getFunction()).str());
        if (bytes && slot->getAllocatedType()->isAggregateType())
            uses.privateBytes += *bytes;
    }
    for (llvm::Value* operand : instruction.operands())
        if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand))
            addVariables(*constant, uses);
}

} // namespace

llvm::StringRef sourceName(const llvm::Function& function) {
    llvm::StringRef name = function.getName();
    name.consume_front("__clang_ocl_kern_imp_");
    llvm::StringRef rest = name;
    unsigned length = 0;
    return rest.consume_front("_Z") && !rest.consumeInteger(10, length) ? rest.take_front(length) : name;
}

GlobalSet mentionedBy(llvm::Constant& constant) {
    GlobalSet globals;
    llvm::SmallSetVector<llvm::Constant*, 8> parts;
    parts.insert(&constant);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(parts[index])) {
            globals.insert(global);
            continue;
        }
        for (llvm::Value* operand : parts[index]->operands())
            if (auto* part = llvm::dyn_cast<llvm::Constant>(operand); part && !llvm::isa<llvm::ConstantData>(part))
                parts.insert(part);
    }
    return globals;
}

Reach ReachAnalysis::of(llvm::Function& kernel) {
    Reach reach;
    llvm::SmallPtrSet<llvm::GlobalValue*, 16> callers;
    visit(kernel, reach, callers);
    return reach;
}

const Reach& ReachAnalysis::directUses(llvm::GlobalValue& user) {
    std::unique_ptr<Reach>& uses = directUses_[&user];
    if (uses)
        return *uses;
    uses = std::make_unique<Reach>();
    if (auto* function = llvm::dyn_cast<llvm::Function>(&user)) {
        materialize(*function);
        for (llvm::Instruction& instruction : llvm::instructions(*function))
            addUses(instruction, *uses);
    } else if (auto& variable = llvm::cast<llvm::GlobalVariable>(user); variable.hasInitializer()) {
        addVariables(*variable.getInitializer(), *uses);
    }
    return *uses;
}

void ReachAnalysis::visit(llvm::GlobalValue& value, Reach& reach, llvm::SmallPtrSetImpl<llvm::GlobalValue*>& callers) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(&value); function && callers.contains(function))
        fail(CL_BUILD_PROGRAM_FAILURE, "error: '{}' is recursive, which OpenCL does not allow",
             sourceName(*function).str());
    if (!reach.globals.insert(&value))
        return;
    const Reach& uses = directUses(value);
    reach.privateBytes += uses.privateBytes;
    reach.hasAssembly |= uses.hasAssembly;
    callers.insert(&value);
    for (llvm::GlobalValue* used : uses.globals)
        visit(*used, reach, callers);
    callers.erase(&value);
}

} // namespace weft::compiler
