#include "cpu/codegen/trial.hpp"

#include "cpu/codegen/lowering.hpp"

namespace weft::cpu {

Trial Trial::of(const compiler::Variant& variant, const compiler::Body& tuned, bool defersSums) {
    if (variant.candidate < compiler::firstRival)
        return {};
    llvm::SmallVector<Trial> first;
    if (!variant.kernel.cooperation.waits && isBoundByLocks(*tuned.function))
        first.push_back({.fewThreads = true});
    if (defersSums)
        first.append({{.immediateSums = true}, {.fewThreads = true, .immediateSums = true}});
    if (tuned.componentsInDoubt)
        first.push_back({.otherComponents = true});
    const unsigned rival = variant.candidate - compiler::firstRival;
    return rival < first.size() ? first[rival] : Trial{.rank = static_cast<unsigned>(rival - first.size()) + 1};
}

} // namespace weft::cpu
