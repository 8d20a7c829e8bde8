#include "compiler/frontend/options.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace weft::compiler {
namespace {

using namespace std::string_view_literals;

constexpr std::array standards{"CL1.0"sv, "CL1.1"sv, "CL1.2"sv,    "CL2.0"sv,    "CL3.0"sv,
                               "CL3.1"sv, "CLC++"sv, "CLC++1.0"sv, "CLC++2021"sv};

/// Valid when linking too, where they only permit what Weft then leaves undone.
constexpr std::array relaxedMathOptions{"-cl-no-signed-zeros"sv, "-cl-unsafe-math-optimizations"sv,
                                        "-cl-finite-math-only"sv, "-cl-fast-relaxed-math"sv};

constexpr std::array clangOptions{"-cl-single-precision-constant"sv, "-cl-fp32-correctly-rounded-divide-sqrt"sv,
                                  "-cl-mad-enable"sv, "-cl-uniform-work-group-size"sv, "-w"sv};

/// Permissions that Weft has no use for, when compiling or linking.
constexpr std::array unusedPermissions{"-cl-denorms-are-zero"sv, "-cl-no-subgroup-ifp"sv};

/// Hints, and requests for what Weft always does.
constexpr std::array hints{"-cl-strict-aliasing"sv, "-cl-kernel-arg-info"sv, "-O1"sv, "-O2"sv, "-O3"sv};

bool among(std::span<const std::string_view> options, std::string_view word) {
    return std::ranges::find(options, word) != options.end();
}

bool isSpace(char c) {
    return std::isspace(static_cast<unsigned char>(c)) != 0;
}

bool takesValue(std::string_view word) {
    return word == "-D" || word == "-U" || word == "-I";
}

/// Splits at white space. Double quotes group, and a backslash escapes a double quote or a space. Single quotes group
/// only where a word or value starts, so that -DLETTER='a' and an apostrophe in a path stay as they are.
std::vector<std::string> splitWords(std::string_view text, cl_int errorCode) {
    std::vector<std::string> words;
    for (std::size_t at = 0; at < text.size(); ++at) {
        std::string word;
        char quote = 0;
        for (; at < text.size() && (quote != 0 || !isSpace(text[at])); ++at) {
            const char c = text[at];
            if (c == '\\' && at + 1 < text.size() && (text[at + 1] == '"' || text[at + 1] == ' '))
                word += text[++at];
            else if (quote != 0 && c == quote)
                quote = 0;
            else if (quote == 0 && (c == '"' || (c == '\'' && (word.empty() || takesValue(word)))))
                quote = c;
            else
                word += isSpace(c) ? ' ' : c;
        }
        require(quote == 0, errorCode, "the option '{}' lacks its closing quote", word);
        // An empty value still stands between its flag and the next option.
        const bool emptyValue =
            text.substr(0, at).ends_with(R"("")") && takesValue(word.empty() && !words.empty() ? words.back() : word);
        if (!word.empty())
            words.push_back(std::move(word));
        if (emptyValue)
            words.emplace_back();
    }
    return words;
}

std::string parseStandard(std::string_view word) {
    std::string name(word.substr(word.find('=') + 1));
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    require(among(standards, name), CL_INVALID_COMPILER_OPTIONS, "'{}' names no language: use one of {}", word,
            fmt::format("{}", fmt::join(standards, ", ")));
    return name;
}

bool isWarningOption(std::string_view word) {
    return word.size() > 2 && word.starts_with("-W") && word.find(',') == std::string_view::npos;
}

} // namespace

CompileOptions parseCompileOptions(std::string_view text, const Dialect& dialect) {
    CompileOptions options;
    const std::vector<std::string> words = splitWords(text, CL_INVALID_COMPILER_OPTIONS);
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string& word = words[index];
        if (const std::string prefix = word.substr(0, 2); takesValue(prefix)) {
            const bool separate = word == prefix;
            require(!separate || index + 1 < words.size(), CL_INVALID_COMPILER_OPTIONS, "'{}' needs a value", word);
            if (const std::string value = separate ? words[++index] : word.substr(2); !value.empty())
                options.clangArguments.insert(options.clangArguments.end(), {prefix, value});
        } else if (word.starts_with("-cl-std=")) {
            options.standard = parseStandard(word);
        } else if (among(clangOptions, word) || among(relaxedMathOptions, word) || isWarningOption(word)) {
            options.clangArguments.push_back(word);
        } else if (word == "-g" || word == "-gline-tables-only") {
            options.clangArguments.insert(
                options.clangArguments.end(),
                {word == "-g" ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only", "-dwarf-version=4",
                 "-gembed-source", "-fdebug-compilation-dir=."});
        } else if (word == "-cl-opt-disable" || word == "-O0") {
            // Only the debug information records it, and only code with that is left unoptimised.
            options.clangArguments.insert(options.clangArguments.end(), {"-dwarf-debug-flags", "-cl-opt-disable"});
        } else if (dialect.nvidia && word.starts_with("-cl-nv-")) {
            // Tuning hints for NVIDIA's compiler; a number may follow as a word of its own.
            if (index + 1 < words.size() && !words[index + 1].starts_with('-'))
                ++index;
        } else {
            require(among(hints, word) || among(unusedPermissions, word), CL_INVALID_COMPILER_OPTIONS,
                    "unknown compile option '{}'", word);
        }
    }
    return options;
}

bool createsLibrary(std::string_view linkOptions) {
    bool library = false;
    bool enablesLinkOptions = false;
    for (const std::string& word : splitWords(linkOptions, CL_INVALID_LINKER_OPTIONS)) {
        if (word == "-create-library")
            library = true;
        else if (word == "-enable-link-options")
            enablesLinkOptions = true;
        else // The specification long spelled this option both ways.
            require(among(relaxedMathOptions, word) || among(unusedPermissions, word) || word == "-cl-no-signed-zeroes",
                    CL_INVALID_LINKER_OPTIONS, "unknown link option '{}'", word);
    }
    require(library || !enablesLinkOptions, CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
    return library;
}

} // namespace weft::compiler
