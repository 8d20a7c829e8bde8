// weft-pack-builtins unit OUTPUT BITCODE             packs one of the library's own files, fresh from Clang
// weft-pack-builtins libclc OUTPUT BITCODE           packs libclc
// weft-pack-builtins merge OUTPUT BASE ARCHIVES...   merges archives, which may redefine only what BASE defines

#include "builtins/archive.hpp"
#include "builtins/packer/packer.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <llvm-c/Transforms/PassBuilder.h>
#include <span>
#include <stdexcept>

namespace weft::builtins {
namespace {

void check(llvm::Error error) {
    if (error)
        throw std::runtime_error(llvm::toString(std::move(error)));
}

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
        throw std::runtime_error(path + ": " + buffer.getError().message());
    return std::move(*buffer);
}

void runPasses(llvm::Module& module, const char* passes) {
    const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
        LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    check(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options.get())));
}

/// Inlines only internal helpers: a copy of the scalar function in each vector overload would multiply the size.
void simplify(llvm::Module& module) {
    std::vector<llvm::Function*> heldBack;
    for (llvm::Function& function : module) {
        if (function.isDeclaration() || function.hasLocalLinkage() ||
            function.hasFnAttribute(llvm::Attribute::NoInline) ||
            function.hasFnAttribute(llvm::Attribute::AlwaysInline))
            continue;
        function.addFnAttr(llvm::Attribute::NoInline);
        heldBack.push_back(&function);
    }
    runPasses(module, "function(lower-expect,sroa,early-cse,simplifycfg,loop(loop-rotate)),"
                      "cgscc(inline,function(sroa,instsimplify,simplifycfg,loop(loop-unroll-full),sroa,early-cse,"
                      "instcombine<no-verify-fixpoint>,simplifycfg),function-attrs),globaldce");
    for (llvm::Function* function : heldBack)
        function->removeFnAttr(llvm::Attribute::NoInline);
}

std::string pack(const std::string& path, bool isLibclc) {
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    std::unique_ptr<llvm::Module> module;
    check(llvm::parseBitcodeFile(*readFile(path), context).moveInto(module));
    if (isLibclc) {
        importLibclc(*module);
        runPasses(*module, "globaldce");
    } else {
        simplify(*module);
    }
    return splitIntoArchive(*module, isLibclc ? "libclc" : llvm::sys::path::stem(path));
}

std::string merge(const std::string& basePath, std::span<const std::string> paths) {
    std::vector<std::unique_ptr<llvm::MemoryBuffer>> files;
    const auto definitionsIn = [&](const std::string& path) {
        return Archive(files.emplace_back(readFile(path))->getBuffer()).definitions();
    };
    Definitions merged;
    for (const std::string& path : paths) {
        Definitions added = definitionsIn(path);
        merged.merge(added);
        if (!added.empty())
            throw std::runtime_error(path + " defines " + std::string(added.begin()->first) + " a second time");
    }
    merged.merge(definitionsIn(basePath));
    return Archive::write(merged);
}

void run(std::span<const std::string> arguments) {
    if (arguments.size() < 3)
        throw std::runtime_error("expected unit, libclc or merge, then the output, then the inputs");
    const std::string& command = arguments[0];
    const std::string archive =
        command == "merge" ? merge(arguments[2], arguments.subspan(3)) : pack(arguments[2], command == "libclc");
    check(llvm::writeToOutput(arguments[1], [&](llvm::raw_ostream& stream) {
        stream << archive;
        return llvm::Error::success();
    }));
}

} // namespace
} // namespace weft::builtins

int main(int argc, char** argv) {
    try {
        weft::builtins::run(std::vector<std::string>(argv + 1, argv + argc));
        return 0;
    } catch (const std::exception& error) {
        llvm::errs() << "weft-pack-builtins: " << error.what() << '\n';
        return 1;
    }
}
