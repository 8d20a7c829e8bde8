#pragma once

#include "compiler/frontend/nesting_limit.hpp"
#include "support/error.hpp"

#include <clang/Lex/Preprocessor.h>

namespace weft::compiler {

/// Ends a build whose macros expand without end, and passes the parser's tokens on to a NestingLimit.
class SizeLimit : public clang::PPCallbacks {
public:
    static void install(clang::Preprocessor& preprocessor) {
        auto limit = std::make_unique<SizeLimit>(preprocessor);
        preprocessor.setPreprocessToken(true);
        preprocessor.setTokenWatcher([self = limit.get()](const clang::Token& token) { self->watch(token); });
        preprocessor.addPPCallbacks(std::move(limit));
    }

    explicit SizeLimit(clang::Preprocessor& preprocessor)
        : preprocessor_(preprocessor), nesting_(preprocessor.getDiagnostics()) {}

    void MacroExpands(const clang::Token&, const clang::MacroDefinition&, clang::SourceRange,
                      const clang::MacroArgs*) override {
        step();
    }

private:
    static constexpr unsigned maxTokens = 10'000'000;
    static constexpr unsigned maxSteps = 30'000'000;

    /// The preprocessor cannot back out of an expansion, so this throws.
    void step() {
        require(++steps_ <= maxSteps, CL_BUILD_PROGRAM_FAILURE,
                "error: the source takes more than {} tokens and macro expansions to preprocess", maxSteps);
    }

    void watch(const clang::Token& token) {
        step();
        // Only what goes to the parser is counted there.
        if (std::exchange(tokens_, preprocessor_.getTokenCount()) == preprocessor_.getTokenCount())
            return;
        if (tokens_ == maxTokens)
            nesting_.stop(token, "the preprocessed source has more than " + std::to_string(maxTokens) + " tokens");
        nesting_(token);
    }

    clang::Preprocessor& preprocessor_;
    NestingLimit nesting_;
    unsigned tokens_ = 0;
    unsigned steps_ = 0;
};

} // namespace weft::compiler
