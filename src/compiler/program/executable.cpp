#include "compiler/executable.hpp"

#include "compiler/compiler_stack.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/reflection.hpp"
#include "compiler/program/variables.hpp"

namespace weft::compiler {

Executable::Executable(std::string bitcode) : bitcode_(std::move(bitcode)) {
    withCompilerStack([&] {
        llvm::LLVMContext context;
        throwDiagnostics(context);
        const auto module = readModule(bitcode_, context);
        kernels_ = describeKernels(*module);
        globals_ = layOutGlobals(*module);
    });
}

std::vector<std::byte> Executable::initialGlobals(std::uint64_t address) const {
    std::vector<std::byte> contents;
    withCompilerStack([&] {
        llvm::LLVMContext context;
        throwDiagnostics(context);
        contents = initialContents(*openModule(bitcode_, context), globals_, address);
    });
    return contents;
}

} // namespace weft::compiler
