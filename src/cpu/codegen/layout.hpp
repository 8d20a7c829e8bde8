#pragma once

#include "compiler/pipeline.hpp"

#include <array>
#include <optional>

namespace weft::cpu {

/// The box of work-items that a region's loops cover.
struct Extents {
    /// In the launch that guides the choice.
    std::array<std::uint64_t, 3> typical{};
    /// Where the facts fix it.
    std::array<std::optional<std::uint32_t>, 3> known;
};

compiler::Layout chooseLayout(const compiler::Variant& variant);

Extents extentsOf(const compiler::Variant& variant, compiler::Layout layout);

} // namespace weft::cpu
