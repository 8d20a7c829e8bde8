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

constexpr llvm::StringLiteral takenAtEveryWidth[] = {"abs",         "abs_diff",
                                                     "add_sat",     "bitselect",
                                                     "ceil",        "clamp",
                                                     "clz",         "copysign",
                                                     "cross",       "ctz",
                                                     "degrees",     "dot",
                                                     "fabs",        "fdim",
                                                     "floor",       "fma",
                                                     "hadd",        "ilogb",
                                                     "isequal",     "isfinite",
                                                     "isgreater",   "isgreaterequal",
                                                     "isinf",       "isless",
                                                     "islessequal", "islessgreater",
                                                     "isnan",       "isnormal",
                                                     "isnotequal",  "isordered",
                                                     "isunordered", "logb",
                                                     "mad",         "mad_hi",
                                                     "mad_sat",     "max",
                                                     "maxmag",      "min",
                                                     "minmag",      "mix",
                                                     "mul_hi",      "nan",
                                                     "nextafter",   "popcount",
                                                     "radians",     "rhadd",
                                                     "rint",        "rotate",
                                                     "select",      "sign",
                                                     "signbit",     "smoothstep",
                                                     "sqrt",        "step",
                                                     "sub_sat",     "trunc",
                                                     "upsample"};

/// Their pointers must be private, the only kind that both targets number and mangle alike.
constexpr llvm::StringLiteral takenAsScalars[] = {"frexp", "modf"};

bool isWanted(const llvm::Function& function) {
    const llvm::StringRef name = sourceName(function);
    llvm::Type* result = function.getReturnType();
    if (name.starts_with("convert_"))
        return result->isIntOrIntVectorTy() && function.getArg(0)->getType()->isIntOrIntVectorTy();
    if (llvm::is_contained(takenAsScalars, name))
        return !result->isVectorTy() && !function.getName().contains("AS");
    return llvm::is_contained(takenAtEveryWidth, name);
}

void moveToConstantSpace(llvm::Value& pointer) {
    llvm::Type* type = llvm::PointerType::get(pointer.getContext(), spirConstantSpace);
    if (!pointer.getType()->isPointerTy() || pointer.getType() == type)
        return;
    pointer.mutateType(type);
    for (llvm::User* user : pointer.users())
        moveToConstantSpace(*user);
}

/// An out-of-range conversion is poison, which libclc does not always guard against.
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
        if (llvm::isa<llvm::FPMathOperator>(instruction))
            instruction.copyFastMathFlags(llvm::FastMathFlags());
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
