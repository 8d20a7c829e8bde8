#pragma once

#include <cstdint>
#include <optional>

namespace weft::core {

/// What WEFT_TUNING asks for.
struct Tuning {
    enum When : std::uint8_t { Background, Always, Never };

    When when = Background;
    /// The candidate to use in place of the tuned variant, for kernels that have it.
    std::optional<unsigned> rival = {};
};

const Tuning& tuningSetting();

} // namespace weft::core
