#include "compiler/frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace weft::compiler {
namespace {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char baseText[] = {
#embed "opencl-c-base.h"
};
constexpr char functionsText[] = {
#embed "opencl-c.h"
};
#pragma clang diagnostic pop

constexpr llvm::StringRef functions(functionsText, sizeof functionsText);

class Adapter : public clang::MultiplexConsumer {
public:
    using MultiplexConsumer::MultiplexConsumer;

    /// The generator picks its target's rules here, once. SPIR's differ from the default ones in giving the opaque
    /// types LLVM's target extension types, on which CLK_NULL_EVENT and any comparison crash Clang.
    void Initialize(clang::ASTContext& program) override {
        auto& triple = const_cast<llvm::Triple&>(program.getTargetInfo().getTriple()); // NOLINT(*-const-cast)
        const llvm::Triple spir = std::exchange(triple, llvm::Triple("unknown-unknown-unknown"));
        MultiplexConsumer::Initialize(program);
        triple = spir;
    }

    void HandleTranslationUnit(clang::ASTContext& program) override {
        for (clang::Decl* declaration : program.getTranslationUnitDecl()->decls())
            declaration->dropAttr<clang::NoInlineAttr>();
        MultiplexConsumer::HandleTranslationUnit(program);
    }
};

std::string intelSubGroups() {
    const llvm::StringRef written = functions.slice(functions.find("#if defined(cl_intel_subgroups)\n"),
                                                    functions.find("#if defined(cl_intel_subgroup_local_block_io)"));
    // By a slip, Clang's header has four of the writes take an image that is only for reading.
    const std::string section =
        llvm::join(llvm::split(written, "(read_only image2d_t, int2, "), "(write_only image2d_t, int2, ");
    // The extension has no vectors of halves, but CLBlast shuffles them wherever it is reported.
    std::string halfShuffles;
    for (const int width : {2, 3, 4, 8, 16})
        for (const char* form : {"({0}", "_xor({0}", "_down({0}, {0}", "_up({0}, {0}"})
            halfShuffles += fmt::format(
                fmt::runtime(std::string("{0} __ovld __conv intel_sub_group_shuffle") + form + ", uint);\n"),
                fmt::format("half{}", width));
    // Before OpenCL C 2.0 nothing defines the macro that guards the functions on images.
    return R"(
#define __ovld __attribute__((overloadable))
#define __conv __attribute__((convergent))
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma push_macro("__opencl_c_images")
#define __opencl_c_images 1
)" + section +
           halfShuffles + R"(
#pragma pop_macro("__opencl_c_images")
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#undef __ovld
#undef __conv
)";
}

bool overloadsBuiltin(const clang::ASTContext& program) {
    llvm::StringSet<> seen;
    return llvm::any_of(program.getTranslationUnitDecl()->decls(), [&](const clang::Decl* declaration) {
        const clang::FunctionDecl* function = declaration->getAsFunction();
        return function != nullptr && !function->isImplicit() && function->getIdentifier() != nullptr &&
               !program.getSourceManager().isInSystemHeader(function->getLocation()) &&
               (program.getLangOpts().CPlusPlus || function->hasAttr<clang::OverloadableAttr>()) &&
               seen.insert(function->getName()).second && functions.contains((" " + function->getName() + "(").str());
    });
}

} // namespace

std::unique_ptr<clang::ASTConsumer> adaptGenerator(std::unique_ptr<clang::ASTConsumer> generator) {
    return std::make_unique<Adapter>(std::move(generator));
}

std::string headerFor(Declared declared) {
    std::string text = "#pragma clang system_header\n" + std::string(baseText, sizeof baseText);
    // It includes the base header by name, which is then this very file, and guarded.
    if (declared == Declared::All)
        text += functions;
    if (declared >= Declared::IntelSubGroups)
        text += intelSubGroups();
    return text;
}

Declared neededBy(const clang::ASTContext& program) {
    if (overloadsBuiltin(program))
        return Declared::All;
    const bool intel = llvm::any_of(program.Idents, [](const auto& identifier) {
        return identifier.getKey().starts_with("intel_sub_group_") &&
               !identifier.getKey().starts_with("intel_sub_group_avc_");
    });
    return intel ? Declared::IntelSubGroups : Declared::OnDemand;
}

} // namespace weft::compiler
