#pragma once

#include "compiler/launch.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::compiler {

/// What a variant assumes about its launches. Local sizes, offsets, scalar arguments, samplers and image formats
/// are all words of the launch block, so one mechanism covers them.
struct Facts {
    struct Word {
        std::uint32_t offset;
        std::uint32_t value;
        bool operator==(const Word&) const = default;
    };

    /// In rising order of offset.
    std::vector<Word> words;
    /// As Launch::disjoint.
    bool disjoint = false;
    /// Every id, size and offset of the range fits 31 bits.
    bool narrowIds = false;
    /// Every offset into an argument's memory fits 31 bits, with room to spare.
    bool smallBuffers = false;
    /// Some argument's memory is too large to stay in the host's caches.
    bool beyondCache = false;

    /// All that is true of `launch`, with the words at `offsets`.
    static Facts of(const Launch& launch, std::span<const std::uint32_t> offsets);

    [[nodiscard]] bool holdFor(const Launch& launch) const;
    /// Drops whatever is not true of `launch`.
    void widenTo(const Launch& launch);

    [[nodiscard]] std::optional<std::uint32_t> word(std::size_t offset) const;
    [[nodiscard]] std::optional<std::uint32_t> localSize(unsigned dimension) const;
    /// WeftLaunch::items, where it is known and ids are narrow.
    [[nodiscard]] std::optional<std::uint32_t> items(unsigned dimension) const;

    /// One line of text, which parse() reads back.
    [[nodiscard]] std::string text() const;
    static Facts parse(const std::string& text);

    bool operator==(const Facts&) const = default;
};

} // namespace weft::compiler
