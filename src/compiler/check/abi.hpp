// What checked code and the host that runs it agree on.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace weft::compiler::check {

/// The memory of one argument. A local argument's start counts from the start of local memory.
struct Bounds {
    /// As a size, it lets every address pass.
    static constexpr std::uint64_t unknown = std::uint64_t{1} << 63;

    std::uint64_t start = 0;
    /// Each is the size, or else zero where the buffer's flags forbid that access.
    std::uint64_t readable = unknown;
    std::uint64_t writable = unknown;
};

/// The checker's share of a launch command.
struct Record {
    std::vector<Bounds> arguments;
    /// One line on the first fault found, if any.
    std::string verdict;
    /// The launch blocks that ran. A child kernel may have captured an image, which is an address in one.
    std::vector<std::shared_ptr<const void>> blocks = {};
};

/// How an access to local memory is made. It is the low bits of a site's tag, and the site's number is the rest.
enum class Manner : std::uint8_t { Plain, Copy, Volatile, Atomic };
inline constexpr unsigned mannerBits = 2;

/// A work-item's time counts the barriers that it has passed, in these units, and sub-group barriers since the last.
inline constexpr std::uint64_t barrierTime = std::uint64_t{1} << 32;

/// A checked kernel's launch block ends with this, and then the Bounds of each argument. `item` is a local linear id,
/// and `address` an offset into local memory.
///
/// The two types are the host's state for a part of a launch, and for a group. The latter lies after the kernel's
/// local memory, and starts with the 64-bit stamp of the latest arrival.
template <typename Findings, typename Group>
struct BlockOf {
    Findings* findings;
    /// The kernel's own local memory, rounded up: where the Group is.
    std::uint64_t localBytes;

    /// Tells of an access that was not carried out. The ids count within the part.
    void (*refuse)(Findings*, const void* table, std::uint32_t site, std::uint32_t object, std::int64_t offset,
                   std::uint64_t bytes, std::uint64_t x, std::uint64_t y, std::uint64_t z);
    /// Comes before all else in a group. Every local access covers whole cells of 2^cellShift bytes.
    void (*begin)(Group*, Findings*, const void* table, std::uint32_t cellShift, std::uint32_t subGroupWidth,
                  std::uint64_t x, std::uint64_t y, std::uint64_t z);
    void (*read)(Group*, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes, std::uint32_t item,
                 std::uint64_t time);
    /// `value` is a digest of what is written.
    void (*write)(Group*, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes, std::uint32_t item,
                  std::uint64_t time, std::uint32_t value);
    /// A work-item has come to a barrier or the end with a stamp unlike the group's. A stamp is the site, plus
    /// barrierTime for each barrier passed.
    void (*arrive)(Group*, std::uint64_t stamp, std::uint32_t item);
    /// The work-item has made an access that may take a lock, or is about to make one that may give a lock up.
    void (*acquire)(Group*, std::uint32_t item);
    void (*release)(Group*, std::uint32_t item);
};
using Block = BlockOf<void, void>;

} // namespace weft::compiler::check
