// Runs Clang in process, from source text to bitcode, with no LLVM pass.
#include "compiler/build.hpp"
#include "compiler/frontend/declarations.hpp"
#include "compiler/frontend/files.hpp"
#include "compiler/frontend/nesting_limit.hpp"
#include "compiler/frontend/neutral_target.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/program/bitcode.hpp"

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

void addDialect(std::vector<std::string>& arguments, const Dialect& dialect, const std::string& standard) {
    std::string extensions = "-cl-ext=-all";
    for (const std::string& feature : dialect.features) {
        extensions += ",+" + feature;
        // Clang defines only the macros that it knows, and only from the version that brought them.
        if (feature.starts_with("cl_") || standard >= "CL2.0")
            arguments.push_back("-D" + feature + "=1");
    }
    if (standard < "CL1.2")
        extensions += ",+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions";
    arguments.push_back(extensions);
    arguments.emplace_back(dialect.nvidia ? "-Dasm=__asm__" : "-fno-gnu-inline-asm");
}

std::vector<std::string> clangArguments(const CompileOptions& options, const Dialect& dialect) {
    std::vector<std::string> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=" + options.standard, "-D__OPENCL_VERSION__=300",
        "-include", baseHeaderPath, "-cl-kernel-arg-info", "-ferror-limit", "20", "-nostdsysteminc", "-nobuiltininc",
        "-I", headerFolder,
        // The level only makes Clang emit lifetime markers, loop hints and the bodies of inline functions.
        "-O2",
        // Kernels in use pun types, pass uninitialised values and convert pointers without a cast.
        "-relaxed-aliasing", "-no-enable-noundef-analysis", "-Wno-error=incompatible-pointer-types",
        "-Wno-error=int-conversion", "-Wno-error=implicit-int", "-Wno-error=return-mismatch",
        "-Wno-invalid-source-encoding", "-Wno-null-character", "-Wno-unicode-whitespace"};
    addDialect(arguments, dialect, options.standard);
    arguments.insert(arguments.end(), options.clangArguments.begin(), options.clangArguments.end());
    arguments.insert(arguments.end(), {"-I", "."});
    return arguments;
}

struct Outcome {
    /// Null if the source has errors.
    std::unique_ptr<llvm::Module> module;
    bool overloadsBuiltin = false;
    bool readsClock = false;
};

class EmitModule : public clang::ASTFrontendAction {
public:
    explicit EmitModule(llvm::LLVMContext& context) : context_(context) {}

    Outcome takeOutcome() { return std::move(outcome_); }

protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override {
        clang::Preprocessor& preprocessor = compiler.getPreprocessor();
        preprocessor.setTokenWatcher(NestingLimit(compiler.getDiagnostics()));
        if (compiler.getLangOpts().OpenCLVersion < 120)
            preprocessor.setPredefines(preprocessor.getPredefines() + oldVersionPrelude);
        auto generator = clang::CreateLLVMCodeGen(compiler, sourceName, context_);
        generator_ = generator.get();
        return withoutNoInline(std::move(generator));
    }

    void EndSourceFileAction() override {
        if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
            outcome_.module = generator_->ReleaseModule();
        outcome_.overloadsBuiltin = overloadsBuiltin(getCompilerInstance().getASTContext());
        outcome_.readsClock = getCompilerInstance().getPreprocessor().SawDateOrTime();
    }

private:
    llvm::LLVMContext& context_;
    clang::CodeGenerator* generator_ = nullptr;
    Outcome outcome_;
};

Outcome runClang(const std::vector<std::string>& arguments, const llvm::MemoryBuffer& source,
                 const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files, llvm::LLVMContext& context,
                 llvm::raw_ostream& log) {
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

    EmitModule action(context);
    if (!action.BeginSourceFile(compiler, {source.getMemBufferRef(), clang::InputKind(clang::Language::OpenCL)}))
        return {};
    llvm::consumeError(action.Execute());
    action.EndSourceFile();
    return action.takeOutcome();
}

/// C99 leaves an `inline` function to be defined elsewhere too, which kernels never do.
void keepInlineFunctions(llvm::Module& module) {
    for (llvm::Function& function : module)
        if (function.hasAvailableExternallyLinkage())
            function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
}

} // namespace

Built compile(std::string_view source, std::string_view options, std::span<const Header> headers,
              const Dialect& dialect) {
    const std::vector<std::string> arguments = clangArguments(parseCompileOptions(options, dialect), dialect);
    return buildModule([&](llvm::LLVMContext& context, Built& built) {
        const auto attempt = [&](const std::string& header, bool declareOnDemand) {
            built = {};
            llvm::raw_string_ostream log(built.log);
            std::vector<std::string> all = arguments;
            if (declareOnDemand)
                all.emplace_back("-fdeclare-opencl-builtins");
            return runClang(all, *sourceBuffer(source, sourceName), makeFileSystem(header, headers, built.dependencies),
                            context, log);
        };
        Outcome outcome = attempt(baseHeader(), true);
        if (outcome.overloadsBuiltin)
            outcome = attempt(fullHeader(), false);
        // No path ever has this fingerprint, so a source with __DATE__ or __TIME__ is always compiled afresh.
        if (outcome.readsClock)
            built.dependencies.push_back({"", "clock"});
        if (outcome.module)
            keepInlineFunctions(*outcome.module);
        return std::move(outcome.module);
    });
}

} // namespace weft::compiler
