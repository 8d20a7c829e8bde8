// Runs Clang in process, from source text to bitcode, with no LLVM pass.
#include "compiler/build.hpp"
#include "compiler/frontend/declarations.hpp"
#include "compiler/frontend/files.hpp"
#include "compiler/frontend/inexact_division.hpp"
#include "compiler/frontend/neutral_target.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/frontend/size_limit.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/blocks.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

constexpr const char* sourceName = "<source>";

/// printf and `static` came with OpenCL C 1.2, but drivers had them before.
constexpr const char* oldVersionPrelude = R"(
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char*, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
)";

/// Clang 22 predates OpenCL C 3.1, which only makes some extensions part of 3.0. Its headers are read as 3.0's.
constexpr const char* version31Prelude = R"(
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
)";

std::string preludeFor(const std::string& standard) {
    return standard < "CL1.2" ? oldVersionPrelude : standard == "CL3.1" ? version31Prelude : "";
}

void addLanguage(std::vector<std::string>& arguments, const std::string& standard) {
    const bool cxx = standard.starts_with("CLC++");
    arguments.insert(
        arguments.end(),
        {"-x", cxx ? "clcpp" : "cl", "-cl-std=" + (standard == "CL3.1" ? "CL3.0" : standard), "-DCL_VERSION_3_1=310"});
    if (cxx)
        arguments.insert(arguments.end(), {"-fno-threadsafe-statics", "-fc++-static-destructors=none"});
}

void addDialect(std::vector<std::string>& arguments, const Dialect& dialect, const std::string& standard) {
    std::string extensions = "-cl-ext=-all";
    for (const std::string& feature : dialect.features) {
        extensions += ",+" + feature;
        // Clang defines only the macros that it knows, and only from the version that brought them.
        if (feature != "cl_ext_cxx_for_opencl" && (feature.starts_with("cl_") || standard >= "CL2.0"))
            arguments.push_back("-D" + feature + "=1");
    }
    if (standard < "CL1.2")
        extensions += ",+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions";
    arguments.push_back(extensions);
    arguments.emplace_back(dialect.nvidia ? "-Dasm=__asm__" : "-fno-gnu-inline-asm");
}

std::vector<std::string> clangArguments(const CompileOptions& options, const Dialect& dialect) {
    std::vector<std::string> arguments{
        "-triple", "spir64-unknown-unknown", "-D__OPENCL_VERSION__=" + std::to_string(dialect.version), "-include",
        baseHeaderPath, "-cl-kernel-arg-info", "-ferror-limit", "20", "-nostdsysteminc", "-nobuiltininc", "-I",
        headerFolder,
        // The level only makes Clang emit lifetime markers, loop hints and the bodies of inline functions.
        "-O2",
        // Kernels in use pun types, pass uninitialised values and convert pointers without a cast.
        "-relaxed-aliasing", "-no-enable-noundef-analysis", "-Wno-error=incompatible-pointer-types",
        "-Wno-error=int-conversion", "-Wno-error=implicit-int", "-Wno-error=return-mismatch",
        "-Wno-invalid-source-encoding", "-Wno-null-character", "-Wno-unicode-whitespace"};
    addLanguage(arguments, options.standard);
    addDialect(arguments, dialect, options.standard);
    arguments.insert(arguments.end(), options.clangArguments.begin(), options.clangArguments.end());
    arguments.insert(arguments.end(), {"-I", "."});
    return arguments;
}

struct Outcome {
    /// Null if the source has errors.
    std::unique_ptr<llvm::Module> module;
    Declared needed = Declared::OnDemand;
    bool readsClock = false;
};

class EmitModule : public clang::ASTFrontendAction {
public:
    EmitModule(llvm::LLVMContext& context, std::string prelude) : context_(context), prelude_(std::move(prelude)) {}

    Outcome takeOutcome() { return std::move(outcome_); }

protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override {
        clang::Preprocessor& preprocessor = compiler.getPreprocessor();
        SizeLimit::install(preprocessor);
        preprocessor.setPredefines(preprocessor.getPredefines() + prelude_);
        auto generator = clang::CreateLLVMCodeGen(compiler, sourceName, context_);
        generator_ = generator.get();
        return adaptGenerator(std::move(generator));
    }

    void EndSourceFileAction() override {
        if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
            outcome_.module = generator_->ReleaseModule();
        if (outcome_.module)
            outcome_.module->setTargetTriple(getCompilerInstance().getTarget().getTriple());
        outcome_.needed = neededBy(getCompilerInstance().getASTContext());
        outcome_.readsClock = getCompilerInstance().getPreprocessor().SawDateOrTime();
    }

private:
    llvm::LLVMContext& context_;
    std::string prelude_;
    clang::CodeGenerator* generator_ = nullptr;
    Outcome outcome_;
};

Outcome runClang(const std::vector<std::string>& arguments, const std::string& prelude,
                 const llvm::MemoryBuffer& source, const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
                 llvm::LLVMContext& context, llvm::raw_ostream& log) {
    // Clang has no clean-up for exceptions, so after a fatal error it is not safe even to destroy.
    const auto destroyUnlessThrown = [thrown = std::uncaught_exceptions()](clang::CompilerInstance* instance) {
        if (std::uncaught_exceptions() == thrown)
            delete instance;
    };
    const std::unique_ptr<clang::CompilerInstance, decltype(destroyUnlessThrown)> instance(new clang::CompilerInstance,
                                                                                           destroyUnlessThrown);
    clang::CompilerInstance& compiler = *instance;
    std::vector<const char*> pointers;
    pointers.reserve(arguments.size());
    for (const std::string& argument : arguments)
        pointers.push_back(argument.c_str());
    {
        clang::DiagnosticOptions plain;
        clang::TextDiagnosticPrinter printer(log, plain);
        clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), plain, &printer, false);
        if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, diagnostics))
            return {};
    }
    // Otherwise "#pragma clang __debug crash" would do as it says.
    compiler.getPreprocessorOpts().DisablePragmaDebugCrash = true;
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    if (!compiler.createTarget())
        return {};
    compiler.setTarget(new NeutralTarget(compiler.getTarget()));

    EmitModule action(context, prelude);
    if (!action.BeginSourceFile(compiler, {source.getMemBufferRef(), compiler.getFrontendOpts().DashX}))
        return {};
    llvm::consumeError(action.Execute());
    action.EndSourceFile();
    return action.takeOutcome();
}

void fixLinkage(llvm::Module& module) {
    for (llvm::Function& function : module) {
        // C99 leaves an `inline` function to be defined elsewhere too, which kernels never do.
        if (function.hasAvailableExternallyLinkage())
            function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
        // It is named after the function around it, which may be static.
        else if (isBlockKernel(function))
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
}

} // namespace

Built compile(std::string_view source, std::string_view options, std::span<const Header> headers,
              const Dialect& dialect) {
    const CompileOptions parsed = parseCompileOptions(options, dialect);
    const std::vector<std::string> arguments = clangArguments(parsed, dialect);
    return buildModule([&](llvm::LLVMContext& context, Built& built) {
        const auto attempt = [&](Declared declared) {
            built = {};
            llvm::raw_string_ostream log(built.log);
            std::vector<std::string> all = arguments;
            if (declared != Declared::All)
                all.emplace_back("-fdeclare-opencl-builtins");
            return runClang(all, preludeFor(parsed.standard), *sourceBuffer(source, sourceName),
                            makeFileSystem(headerFor(declared), headers, built.dependencies), context, log);
        };
        Declared declared = Declared::OnDemand;
        Outcome outcome = attempt(declared);
        while (outcome.needed > declared)
            outcome = attempt(declared = outcome.needed);
        // No path ever has this fingerprint, so a source with __DATE__ or __TIME__ is always compiled afresh.
        if (outcome.readsClock)
            built.dependencies.push_back({"", "clock"});
        if (outcome.module) {
            fixLinkage(*outcome.module);
            markInexactDivisions(*outcome.module, parsed);
        }
        return std::move(outcome.module);
    });
}

} // namespace weft::compiler
