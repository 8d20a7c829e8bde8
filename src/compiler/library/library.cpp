#include "compiler/library.hpp"

#include "builtins/archive.hpp"
#include "support/error.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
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

/// `_Z13__relaxed_expf`, for `_Z3expf`.
std::string relaxedName(llvm::StringRef mangled) {
    constexpr std::string_view prefix = "__relaxed_";
    std::size_t length = 0;
    if (!mangled.consume_front("_Z") || mangled.consumeInteger(10, length))
        return {};
    return fmt::format("_Z{}{}{}", prefix.size() + length, prefix, std::string_view(mangled));
}

/// Calls that allow approximation go to a function's relaxed form, where it has one.
void relaxCalls(llvm::Module& module) {
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        const std::string relaxed = relaxedName(function.getName());
        if (!function.isDeclaration() || !isBuiltin(relaxed))
            continue;
        for (llvm::User* user : llvm::make_early_inc_range(function.users()))
            if (auto* call = llvm::dyn_cast<llvm::CallInst>(user);
                call && llvm::isa<llvm::FPMathOperator>(call) && call->hasApproxFunc())
                call->setCalledFunction(module.getOrInsertFunction(relaxed, function.getFunctionType()));
        if (function.use_empty())
            function.eraseFromParent();
    }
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

    relaxCalls(module);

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
