// Between modules and the bitcode that programs are kept as.
#pragma once

#include "compiler/address_spaces.hpp"
#include "compiler/build.hpp"

#include <functional>
#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace weft::compiler {

/// Throws CL_INVALID_BINARY if `bitcode` is damaged.
std::unique_ptr<llvm::Module> readModule(std::string_view bitcode, llvm::LLVMContext& context);

/// Reads no function's body until it is materialized; `bitcode` must last until then.
std::unique_ptr<llvm::Module> openModule(std::string_view bitcode, llvm::LLVMContext& context);
void materialize(llvm::Function& function);

/// Runs one step of a build on the compiler's stack, and keeps the module that it returns as bitcode. The step fails
/// by returning null or by throwing CL_BUILD_PROGRAM_FAILURE, whose text joins the log.
Built buildModule(const std::function<std::unique_ptr<llvm::Module>(llvm::LLVMContext&, Built&)>& step);

} // namespace weft::compiler
