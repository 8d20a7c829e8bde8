#include "compiler/library.hpp"

#include "builtins/archive.hpp"
#include "support/error.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Linker/Linker.h>

namespace weft::compiler {
namespace {

/// Reads a chunk's declarations; the linker reads only the bodies that it needs.
std::unique_ptr<llvm::Module> openChunk(std::string_view bitcode, const llvm::Module& destination) {
    auto chunk = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "built-ins"}, destination.getContext()));
    chunk->setTargetTriple(destination.getTargetTriple());
    chunk->setDataLayout(destination.getDataLayout());
    // A chunk of libclc may still hold overloads that Weft's own replace.
    for (llvm::Function& function : *chunk)
        if (!function.isDeclaration() && builtins::embeddedLibrary().find(function.getName()).data() != bitcode.data())
            function.deleteBody();
    return chunk;
}

std::vector<std::string> missingBuiltins(const llvm::Module& module) {
    std::vector<std::string> names;
    for (const llvm::GlobalObject& object : module.global_objects())
        if (object.isDeclaration() && isBuiltin(object.getName()))
            names.emplace_back(object.getName());
    return names;
}

/// `_Z13__relaxed_expf`, for `__relaxed_` and `_Z3expf`.
std::string prefixedName(std::string_view prefix, llvm::StringRef mangled) {
    std::size_t length = 0;
    if (!mangled.consume_front("_Z") || mangled.consumeInteger(10, length))
        return {};
    return fmt::format("_Z{}{}{}", prefix.size() + length, prefix, std::string_view(mangled));
}

/// The calls that are `eligible` go to their function's form with this prefix, where it has one.
void redirectCalls(llvm::Module& module, std::string_view prefix, bool (*eligible)(const llvm::CallInst&)) {
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        const std::string form = prefixedName(prefix, function.getName());
        if (!function.isDeclaration() || !isBuiltin(form))
            continue;
        for (llvm::User* user : llvm::make_early_inc_range(function.users()))
            if (auto* call = llvm::dyn_cast<llvm::CallInst>(user); call && eligible(*call))
                call->setCalledFunction(module.getOrInsertFunction(form, function.getFunctionType()));
        if (function.use_empty())
            function.eraseFromParent();
    }
}

bool allowsApproximation(const llvm::CallInst& call) {
    return llvm::isa<llvm::FPMathOperator>(call) && call.hasApproxFunc();
}

/// Whether the exponent is written as one of ±1 to ±5, or as half of one. This is settled before any variant knows
/// more, so all give the same bits.
bool hasPlainExponent(const llvm::CallInst& call) {
    using namespace llvm::PatternMatch;
    const llvm::APFloat* real = nullptr;
    const llvm::APInt* whole = nullptr;
    const llvm::Value* operand = call.getArgOperand(1);
    const double exponent = match(operand, m_APFloat(real))  ? std::abs(real->convertToDouble())
                            : match(operand, m_APInt(whole)) ? std::abs(whole->signedRoundToDouble())
                                                             : 0;
    return llvm::is_contained({0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0}, exponent);
}

} // namespace

bool isBuiltin(std::string_view name) {
    return !builtins::embeddedLibrary().find(name).empty();
}

void linkBuiltins(llvm::Module& module) {
    // A program may define an overload that the library has too; the library's own calls must not reach it.
    for (llvm::GlobalObject& object : module.global_objects())
        if (!object.isDeclaration() && isBuiltin(object.getName()))
            object.setName(object.getName() + ".program");

    redirectCalls(module, "__plain_", hasPlainExponent);
    redirectCalls(module, "__relaxed_", allowsApproximation);

    llvm::Linker linker(module);
    for (auto names = missingBuiltins(module); !names.empty(); names = missingBuiltins(module)) {
        for (const std::string& name : names) {
            if (!module.getNamedValue(name)->isDeclaration())
                continue;
            auto chunk = openChunk(builtins::embeddedLibrary().find(name), module);
            const bool failed = linker.linkInModule(std::move(chunk), llvm::Linker::LinkOnlyNeeded);
            require(!failed && !module.getNamedValue(name)->isDeclaration(), CL_BUILD_PROGRAM_FAILURE,
                    "cannot link the built-in function {}", name);
        }
    }

    for (llvm::GlobalObject& object : module.global_objects())
        if (!object.isDeclaration() && isBuiltin(object.getName()))
            object.setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace weft::compiler
