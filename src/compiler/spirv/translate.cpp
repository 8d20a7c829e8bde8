// From SPIR-V to the form that the OpenCL C front end gives.
#include "compiler/frontend/inexact_division.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/calls.hpp"
#include "compiler/program/reach.hpp"
#include "compiler/spirv.hpp"
#include "compiler/spirv/leftovers.hpp"
#include "compiler/spirv/translator.hpp"
#include "support/error.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Verifier.h>

#include <cstring>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp11>

namespace weft::compiler {
namespace {

using namespace llvm;

/// Debian 12's validator predates the clock with a work-group's scope, so it is shown an OpUndef for each reading.
void hideClocks(std::vector<std::uint32_t>& words) {
    const auto opening = [](std::uint32_t count, spv::Op opcode) {
        return count << 16 | static_cast<std::uint32_t>(opcode);
    };
    for (std::size_t at = spirvHeaderWords; at < words.size(); at += words[at] >> 16) {
        if (words[at] == opening(4, spv::Op::OpReadClockKHR)) {
            words[at] = opening(3, spv::Op::OpUndef);
            words[at + 3] = opening(1, spv::Op::OpNop);
        }
    }
}

void validate(std::string_view spirv) {
    std::vector<std::uint32_t> words(spirv.size() / 4);
    std::memcpy(words.data(), spirv.data(), 4 * words.size());
    const unsigned minor = words.at(1) >> 8 & 0xff;
    require(minor < spirvTranslator().versions, CL_BUILD_PROGRAM_FAILURE, "error: {} does not read SPIR-V 1.{}",
            spirvTranslator().path, minor);

    hideClocks(words);
    std::string messages;
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    tools.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { messages += message; });
    const bool valid = tools.Validate(words);
    require(valid, CL_BUILD_PROGRAM_FAILURE, "error: the SPIR-V module is invalid: {}", messages);
}

/// SPIR-V always samples at a level of detail, which is zero for an image without mipmaps.
void dropLevelOfDetail(Function& read) {
    FunctionType* type = FunctionType::get(read.getReturnType(), read.getFunctionType()->params().drop_back(), false);
    const FunctionCallee plain = read.getParent()->getOrInsertFunction(read.getName().drop_back(), type);
    replaceCalls(&read, [&](CallInst& call) {
        return IRBuilder<>(&call).CreateCall(plain, SmallVector<Value*>(drop_end(call.args())));
    });
}

void evenOut(Module& module, bool uniformGroups) {
    StripDebugInfo(module);
    expandDotProducts(module);
    evenOutEnqueues(module);
    for (GlobalVariable& variable : module.globals())
        if (variable.getAddressSpace() == ConstantSpace)
            variable.setConstant(true);
    for (Function& function : make_early_inc_range(module)) {
        const StringRef name = sourceName(function);
        if (function.getCallingConv() == CallingConv::SPIR_KERNEL && uniformGroups)
            function.addFnAttr("uniform-work-group-size", "true");
        // The translator's lifetime markers are often ill-formed, and its annotations mean nothing here.
        if (name.starts_with("llvm.lifetime.") || name.starts_with("llvm.var.annotation"))
            replaceCalls(&function, [](CallInst&) { return nullptr; });
        else if (name.starts_with("llvm.ptr.annotation") ||
                 (name.starts_with("llvm.expect.") && function.getReturnType()->isVectorTy()))
            replaceCalls(&function, [](CallInst& call) { return call.getArgOperand(0); });
        else if (function.isDeclaration() && name.starts_with("read_image") && function.arg_size() == 4)
            dropLevelOfDetail(function);
        else if (!function.isIntrinsic()) // As Clang marks every function, since any may hold a barrier.
            function.setConvergent();
    }
}

} // namespace

Built translate(std::string_view spirv, std::string_view options, const Dialect& dialect) {
    const CompileOptions parsed = parseCompileOptions(options, dialect);
    const bool uniformGroups = is_contained(parsed.clangArguments, "-cl-uniform-work-group-size");
    return buildModule([&](LLVMContext& context, Built&) {
        validate(spirv);
        auto module = readModule(runTranslator(spirv), context);
        require(module->getTargetTriple().getArch() == Triple::spir64, CL_BUILD_PROGRAM_FAILURE,
                "error: the SPIR-V module must use the Physical64 addressing model");
        evenOut(*module, uniformGroups);
        markInexactDivisions(*module, parsed);

        std::string faults;
        raw_string_ostream stream(faults);
        const bool broken = verifyModule(*module, &stream);
        require(!broken, CL_BUILD_PROGRAM_FAILURE, "error: the SPIR-V translator's output is invalid: {}", faults);
        return module;
    });
}

} // namespace weft::compiler
