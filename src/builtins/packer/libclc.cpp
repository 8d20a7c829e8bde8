#include "builtins/packer/packer.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace weft::builtins {
namespace {

constexpr unsigned spirConstantSpace = 2;

/// `exp`, for `_Z3expf`.
llvm::StringRef sourceName(const llvm::Function& function) {
    llvm::StringRef name = function.getName();
    std::size_t length = 0;
    if (!name.consume_front("_Z") || name.consumeInteger(10, length))
        return {};
    return name.take_front(length);
}

/// Private pointers alone are numbered and mangled alike on both targets, so only they may be parameters.
bool isWanted(const llvm::Function& function) {
    const llvm::StringRef name = sourceName(function);
    for (const char* prefix : {"get_", "atom", "vload", "vstore", "wait_", "native_", "half_"})
        if (name.starts_with(prefix))
            return false;
    return !name.empty() && llvm::none_of(function.args(), [](const llvm::Argument& argument) {
        return argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() != 0;
    });
}

void moveToConstantSpace(llvm::Value& pointer) {
    llvm::Type* type = llvm::PointerType::get(pointer.getContext(), spirConstantSpace);
    if (!pointer.getType()->isPointerTy() || pointer.getType() == type)
        return;
    pointer.mutateType(type);
    for (llvm::User* user : pointer.users())
        moveToConstantSpace(*user);
}

/// An out-of-range conversion is poison, and libclc indexes tables with some.
void makeSafe(llvm::Instruction& conversion) {
    llvm::IRBuilder<> builder(&conversion);
    const bool isSigned = llvm::isa<llvm::FPToSIInst>(conversion);
    conversion.replaceAllUsesWith(builder.CreateIntrinsic(
        conversion.getType(), isSigned ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
        {conversion.getOperand(0)}));
    conversion.eraseFromParent();
}

void retarget(llvm::Function& function) {
    function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
    function.removeFnAttr("target-features");
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        instruction.dropUnknownNonDebugMetadata();
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && !call->getIntrinsicID())
            call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
        if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
            makeSafe(instruction);
    }
}

} // namespace

void importLibclc(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (function.isDeclaration())
            continue;
        if (!isWanted(function))
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
        retarget(function);
    }
    for (llvm::GlobalVariable& table : module.globals()) {
        table.setLinkage(llvm::GlobalValue::InternalLinkage);
        llvm::convertUsersOfConstantsToInstructions({&table});
        moveToConstantSpace(table);
    }
}

} // namespace weft::builtins
