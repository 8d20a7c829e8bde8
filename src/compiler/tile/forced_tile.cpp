#include "compiler/tile/forced_tile.hpp"

#include "support/settings.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace weft::compiler {
using namespace llvm;

std::optional<ForcedTile> forcedTileSetting() {
    constexpr unsigned largestFactor = 64;
    SmallVector<StringRef> factors;
    StringRef(settings().tile).split(factors, 'x');
    std::array<unsigned, 3> numbers{};
    if (factors.size() != numbers.size())
        return std::nullopt;
    for (auto [factor, number] : zip_equal(factors, numbers))
        if (factor.getAsInteger(10, number) || number == 0 || number > largestFactor)
            return std::nullopt;
    return ForcedTile{.lanes = numbers[0], .copies = numbers[1], .rows = numbers[2]};
}

} // namespace weft::compiler
