#include "compiler/program/bitcode.hpp"

#include "compiler/compiler_stack.hpp"
#include "support/error.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

void check(llvm::Error error) {
    if (error)
        fail(CL_INVALID_BINARY, "the program's bitcode is damaged: {}", llvm::toString(std::move(error)));
}

} // namespace

std::unique_ptr<llvm::Module> openModule(std::string_view bitcode, llvm::LLVMContext& context) {
    auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "program"), context);
    check(module.takeError());
    return std::move(*module);
}

void materialize(llvm::Function& function) {
    check(function.materialize());
}

std::unique_ptr<llvm::Module> readModule(std::string_view bitcode, llvm::LLVMContext& context) {
    auto module = openModule(bitcode, context);
    check(module->materializeAll());
    return module;
}

Built buildModule(const std::function<std::unique_ptr<llvm::Module>(llvm::LLVMContext&, Built&)>& step) {
    Built built;
    try {
        withCompilerStack([&] {
            llvm::LLVMContext context;
            context.setDiscardValueNames(true);
            throwDiagnostics(context);
            if (const auto module = step(context, built)) {
                llvm::raw_string_ostream stream(built.bitcode);
                llvm::WriteBitcodeToFile(*module, stream);
            }
        });
    } catch (const Error& error) {
        if (error.code() != CL_BUILD_PROGRAM_FAILURE)
            throw;
        built.log += std::string(error.what()) + "\n";
    }
    return built;
}

} // namespace weft::compiler
