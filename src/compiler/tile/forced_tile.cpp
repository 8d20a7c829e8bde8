#include "compiler/tile/forced_tile.hpp"

#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace weft::compiler {
using namespace llvm;

namespace {

std::optional<ForcedTile> parseTile(StringRef text) {
    constexpr unsigned largestFactor = 64;
    SmallVector<StringRef> factors;
    text.split(factors, 'x');
    std::array<unsigned, 3> numbers{};
    if (factors.size() != numbers.size())
        return std::nullopt;
    for (auto [factor, number] : zip_equal(factors, numbers))
        if (factor.getAsInteger(10, number) || number == 0 || number > largestFactor)
            return std::nullopt;
    return ForcedTile{.lanes = numbers[0], .copies = numbers[1], .rows = numbers[2]};
}

} // namespace

std::optional<ForcedTile> forcedTileSetting() {
    static const std::optional<ForcedTile> forced = [] {
        const std::optional<ForcedTile> tile = parseTile(settings().tile);
        if (!tile && !settings().tile.empty())
            warn("ignoring WEFT_TILE={}: it is not three numbers from 1 to 64, as in 8x2x1", settings().tile);
        return tile;
    }();
    return forced;
}

} // namespace weft::compiler
