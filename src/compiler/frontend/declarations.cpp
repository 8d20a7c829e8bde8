#include "compiler/frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/MultiplexConsumer.h>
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

class DropNoInline : public clang::MultiplexConsumer {
public:
    using MultiplexConsumer::MultiplexConsumer;

    void HandleTranslationUnit(clang::ASTContext& program) override {
        for (clang::Decl* declaration : program.getTranslationUnitDecl()->decls())
            declaration->dropAttr<clang::NoInlineAttr>();
        MultiplexConsumer::HandleTranslationUnit(program);
    }
};

} // namespace

std::unique_ptr<clang::ASTConsumer> withoutNoInline(std::unique_ptr<clang::ASTConsumer> generator) {
    return std::make_unique<DropNoInline>(std::move(generator));
}

std::string baseHeader() {
    return "#pragma clang system_header\n" + std::string(baseText, sizeof baseText);
}

std::string fullHeader() {
    // It includes the base header by name, which is then this very file, and guarded.
    return baseHeader() + functions.str();
}

bool overloadsBuiltin(const clang::ASTContext& program) {
    llvm::StringSet<> seen;
    return llvm::any_of(program.getTranslationUnitDecl()->decls(), [&](const clang::Decl* declaration) {
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        return function != nullptr && !function->isImplicit() && function->hasAttr<clang::OverloadableAttr>() &&
               seen.insert(function->getName()).second && functions.contains((" " + function->getName() + "(").str());
    });
}

} // namespace weft::compiler
