#pragma once

#include <optional>

namespace weft::compiler {

/// The three factors of WEFT_TILE.
struct ForcedTile {
    unsigned lanes = 1;
    unsigned copies = 1;
    unsigned rows = 1;
};

/// Nothing if the setting is absent or malformed.
std::optional<ForcedTile> forcedTileSetting();

} // namespace weft::compiler
