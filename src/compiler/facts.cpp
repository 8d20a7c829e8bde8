#include "compiler/facts.hpp"

#include "support/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace weft::compiler {
namespace {

/// Leaves room below 2^31 for a tile's lanes that lie past the last work-item or byte.
constexpr std::uint64_t narrowLimit = (std::uint64_t{1} << 31) - (std::uint64_t{1} << 24);

std::uint32_t wordAt(const Launch& launch, std::uint32_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, &launch.block[offset], sizeof word);
    return word;
}

bool hasNarrowIds(const Launch& launch) {
    const WeftLaunch& header = launch.header();
    for (unsigned d = 0; d < 3; ++d)
        if (header.global_size[d] >= narrowLimit || header.global_offset[d] >= narrowLimit - header.global_size[d])
            return false;
    return true;
}

bool hasSmallBuffers(const Launch& launch) {
    return launch.largestBuffer < narrowLimit;
}

bool isBeyondCache(const Launch& launch) {
    return launch.largestBuffer >= lastCacheBytes() / 2;
}

} // namespace

Facts Facts::of(const Launch& launch, std::span<const std::uint32_t> offsets) {
    Facts facts{.words = {},
                .disjoint = launch.disjoint,
                .narrowIds = hasNarrowIds(launch),
                .smallBuffers = hasSmallBuffers(launch),
                .beyondCache = isBeyondCache(launch)};
    for (const std::uint32_t offset : offsets)
        facts.words.push_back({.offset = offset, .value = wordAt(launch, offset)});
    return facts;
}

bool Facts::holdFor(const Launch& launch) const {
    return (!disjoint || launch.disjoint) && (!smallBuffers || hasSmallBuffers(launch)) &&
           (!narrowIds || hasNarrowIds(launch)) && (!beyondCache || isBeyondCache(launch)) &&
           std::ranges::all_of(words, [&](Word known) { return wordAt(launch, known.offset) == known.value; });
}

void Facts::widenTo(const Launch& launch) {
    disjoint = disjoint && launch.disjoint;
    narrowIds = narrowIds && hasNarrowIds(launch);
    smallBuffers = smallBuffers && hasSmallBuffers(launch);
    beyondCache = beyondCache && isBeyondCache(launch);
    std::erase_if(words, [&](Word known) { return wordAt(launch, known.offset) != known.value; });
}

std::optional<std::uint32_t> Facts::word(std::size_t offset) const {
    const auto found = std::ranges::lower_bound(words, offset, {}, &Word::offset);
    return found != words.end() && found->offset == offset ? std::optional(found->value) : std::nullopt;
}

std::optional<std::uint32_t> Facts::localSize(unsigned dimension) const {
    return word(offsetof(WeftLaunch, local_size) + dimension * sizeof(WeftU32));
}

std::optional<std::uint32_t> Facts::items(unsigned dimension) const {
    return narrowIds ? word(offsetof(WeftLaunch, items) + dimension * sizeof(WeftU64)) : std::nullopt;
}

std::string Facts::text() const {
    std::string line = fmt::format("{:d} {:d} {:d} {:d}", disjoint, narrowIds, smallBuffers, beyondCache);
    for (const Word known : words)
        line += fmt::format(" {} {}", known.offset, known.value);
    return line;
}

Facts Facts::parse(const std::string& text) {
    Facts facts;
    std::istringstream line(text);
    line >> facts.disjoint >> facts.narrowIds >> facts.smallBuffers >> facts.beyondCache;
    for (Word known{}; line >> known.offset >> known.value;)
        facts.words.push_back(known);
    return facts;
}

} // namespace weft::compiler
