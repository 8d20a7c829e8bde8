#include "compiler/check/places.hpp"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

namespace weft::compiler::check {
using namespace llvm;
namespace {

constexpr std::size_t longestLine = 120;

std::string placeOf(const DILocation& location) {
    return fmt::format("{}:{}:{}", location.getFilename().str(), location.getLine(), location.getColumn());
}

} // namespace

Site Places::siteOf(const Instruction& instruction) {
    const DILocation* location = instruction.getDebugLoc();
    if (!location || location->getLine() == 0)
        return {.place = "an unknown line", .context = {}};
    Site site{.place = placeOf(*location), .context = {}};
    if (const StringRef line = lineAt(*location); !line.empty())
        site.context = fmt::format("\n        {}", line.take_front(longestLine).str());
    for (const DILocation* callee = location; const DILocation* call = callee->getInlinedAt(); callee = call)
        site.context += fmt::format("\n    in {}, called at {}", callee->getScope()->getSubprogram()->getName().str(),
                                    placeOf(*call));
    return site;
}

StringRef Places::lineAt(const DILocation& location) {
    const auto [entry, added] = lines_.try_emplace(location.getFile());
    // After a #line, a line's number no longer says where its text is.
    if (const StringRef source = location.getSource().value_or("");
        added && !Regex("^[ \t]*#[ \t]*(line|[0-9])", Regex::Newline).match(source))
        source.split(entry->second, '\n');
    return location.getLine() <= entry->second.size() ? entry->second[location.getLine() - 1].trim() : "";
}

} // namespace weft::compiler::check
