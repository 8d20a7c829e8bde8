#include "cpu/codegen/layout.hpp"

#include "cpu/codegen/host.hpp"

namespace weft::cpu {
using namespace compiler;
namespace {

constexpr std::uint64_t longExtent = 4096;

std::uint64_t groupItems(const WeftLaunch& launch) {
    return std::uint64_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
}

} // namespace

Layout chooseLayout(const Variant& variant) {
    const Cooperation& cooperation = variant.kernel.cooperation;
    const unsigned lanes = host().machine.lanes();
    const unsigned localWidth = variant.typical.local_size[0];
    // Without a known local size, merging would have to divide to find a group's id.
    if (cooperation.mergeable())
        return cooperation.groupIds && !variant.facts.localSize(0) && localWidth % lanes == 0 ? Layout::Grouped
                                                                                              : Layout::Merged;
    const bool oneRow = variant.facts.localSize(1) == 1 && variant.facts.localSize(2) == 1;
    const unsigned subGroup = variant.kernel.info.subGroupSize(lanes);
    if (cooperation.subGroups)
        return oneRow || variant.facts.localSize(0).value_or(1) % subGroup == 0 ? Layout::Grouped : Layout::Flat;
    const bool narrow = localWidth < 4 && groupItems(variant.typical) > localWidth;
    return narrow && cooperation.barriers ? Layout::Flat : Layout::Grouped;
}

Extents extentsOf(const Variant& variant, Layout layout) {
    Extents extents;
    for (unsigned d = 0; d < 3; ++d) {
        extents.typical[d] = layout == Layout::Merged ? variant.typical.items[d] : variant.typical.local_size[d];
        extents.known[d] = layout == Layout::Merged ? variant.facts.items(d) : variant.facts.localSize(d);
    }
    // A length that changes from launch to launch matters most when it is long.
    if (variant.tuned() && layout == Layout::Merged && !extents.known[0] &&
        extents.typical[1] * extents.typical[2] == 1)
        extents.typical[0] = std::max(extents.typical[0], longExtent);
    if (layout == Layout::Flat) {
        const auto [x, y, z] = extents.known;
        extents = {.typical = {groupItems(variant.typical), 1, 1},
                   .known = {x && y && z ? std::optional(*x * *y * *z) : std::nullopt, 1, 1}};
    }
    return extents;
}

} // namespace weft::cpu
