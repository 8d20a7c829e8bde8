#pragma once

#include <cstdint>

namespace weft::compiler {

/// The work-items that one stream of instructions runs together: `width` along one axis, held as the elements of
/// vectors, times `rows` along another, as separate copies. On a CPU, `width` is a register's lanes times the copies
/// along that axis. It is a power of two.
struct Tile {
    unsigned width = 1;
    unsigned rows = 1;
    /// Which of a body's three ids each runs along.
    unsigned laneAxis = 0;
    unsigned rowAxis = 1;

    [[nodiscard]] unsigned items() const { return width * rows; }
    bool operator==(const Tile&) const = default;
};

/// How a tile's code is to be built.
struct Tiling {
    Tile tile;
    /// Only the first so many lanes of each row may be real work-items.
    bool partial = false;
    /// Check once, at the start, that the tile is away from edges and other irregularities, and assume so throughout.
    bool speculative = false;
    /// The data will not stay in the cache: fetch ahead, and write around it.
    bool streaming = false;
    /// Roughly how far the ids run along the two axes; this decides which guesses are worth making.
    std::uint32_t laneExtent = unbounded;
    std::uint32_t rowExtent = unbounded;
    /// How far apart neighbouring lanes' ids are. With a step of 1, the first lane's id must be a multiple
    /// of the width.
    unsigned laneStep = 1;

    static constexpr std::uint32_t unbounded = 1U << 30;
};

/// What the tiler must know about the processor.
struct Machine {
    unsigned vectorBytes = 16;
    unsigned vectorRegisters = 16;
    /// Whether masks have registers of their own, which makes every masked access cheap.
    bool maskRegisters = false;
    /// Whether loads and stores of 32- and 64-bit elements can be masked.
    bool maskedWords = false;
    bool fastGather = false;
    bool fastScatter = false;
    /// A tile is a thread's share of a group. On a CPU, instead, one thread has all of the group's local and private
    /// memory to itself, with `paddingBytes` to spare on both sides, so unused lanes may be read and written back.
    bool gpu = false;

    static constexpr unsigned paddingBytes = 16 << 10;

    /// The 32-bit lanes of one register.
    [[nodiscard]] unsigned lanes() const { return vectorBytes / 4; }
};

} // namespace weft::compiler
