#pragma once

#include "compiler/compiler_stack.hpp"

#include <clang/Basic/Diagnostic.h>
#include <clang/Lex/Token.h>

namespace weft::compiler {

/// Watches the parser's tokens, and ends the build before a syntax tree is too deep to walk on the compiler's stack.
/// Chains of operators are parsed in a loop yet nest in the tree, so they are counted.
class NestingLimit {
public:
    explicit NestingLimit(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

    void operator()(const clang::Token& token) {
        using namespace clang::tok;
        const TokenKind kind = token.getKind();
        inInitializer_ = kind != semi && (inInitializer_ || (previous_ == equal && kind == l_brace));
        if (kind == semi || (kind == comma && inInitializer_))
            operators_ = 0;
        else if (getPunctuatorSpelling(kind) != nullptr && !token.isOneOf(l_paren, r_paren, r_square))
            ++operators_;
        previous_ = kind;

        if (operators_ > maxOperators)
            stop(token, "a statement has more than " + std::to_string(maxOperators) + " operators");
        else if (compilerStackIsLow())
            stop(token, "statements or expressions nest too deeply");
        // The parser backs out cleanly only at the end of its input.
        if (stopped_)
            const_cast<clang::Token&>(token).setKind(eof); // NOLINT(*-const-cast): the parser's own, mutable token.
    }

    void stop(const clang::Token& token, const std::string& cause) {
        if (!std::exchange(stopped_, true))
            diagnostics_.Report(token.getLocation(),
                                diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
                << cause;
    }

private:
    static constexpr unsigned maxOperators = 250'000;

    clang::DiagnosticsEngine& diagnostics_;
    bool stopped_ = false;
    clang::tok::TokenKind previous_ = clang::tok::unknown;
    bool inInitializer_ = false;
    unsigned operators_ = 0;
};

} // namespace weft::compiler
