#include "builtins/packer/packer.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace weft::builtins {
namespace {

/// `exp`, for `_Z3expf`.
llvm::StringRef sourceName(const llvm::Function& function) {
    llvm::StringRef name = function.getName();
    std::size_t length = 0;
    if (!name.consume_front("_Z") || name.consumeInteger(10, length))
        return {};
    return name.take_front(length);
}

/// None of these reads a table, whose address space would need changing, or converts a float to an integer.
constexpr llvm::StringLiteral takenAtEveryWidth =
    " abs abs_diff add_sat bitselect ceil clamp clz copysign cross ctz degrees dot fabs fdim floor fma hadd ilogb "
    " isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal "
    " isordered isunordered logb mad mad_hi mad_sat max maxmag min minmag mix mul_hi nan nextafter popcount "
    " radians rhadd rint rotate select signbit smoothstep sqrt step sub_sat trunc upsample ";

/// Their pointers must be private, the only kind that both targets number and mangle alike.
constexpr llvm::StringLiteral takenAsScalars[] = {"frexp", "modf"};

bool isWanted(const llvm::Function& function) {
    const llvm::StringRef name = sourceName(function);
    llvm::Type* result = function.getReturnType();
    if (name.starts_with("convert_"))
        return result->isIntOrIntVectorTy() && function.getArg(0)->getType()->isIntOrIntVectorTy();
    if (llvm::is_contained(takenAsScalars, name))
        return !result->isVectorTy() && !function.getName().contains("AS");
    return takenAtEveryWidth.contains((" " + name + " ").str());
}

void retarget(llvm::Function& function) {
    function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
    function.removeFnAttr("target-features");
    // Programs pass vectors with unset components, which must not make the whole call undefined.
    function.removeRetAttr(llvm::Attribute::NoUndef);
    for (llvm::Argument& argument : function.args())
        argument.removeAttr(llvm::Attribute::NoUndef);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        instruction.dropUBImplyingAttrsAndMetadata();
        instruction.setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
        if (llvm::isa<llvm::FPMathOperator>(instruction))
            instruction.copyFastMathFlags(llvm::FastMathFlags());
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && !call->getIntrinsicID())
            call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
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
    for (llvm::GlobalVariable& table : module.globals())
        table.setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace weft::builtins
