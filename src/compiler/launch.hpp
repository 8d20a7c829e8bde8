#pragma once

#include "builtins/abi.h"

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::compiler {

namespace check {
struct Record;
} // namespace check

/// The work-items whose id along `axis`, counted within their part of a launch, is in [begin, end).
struct Slice {
    unsigned axis = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = UINT64_MAX;

    /// A slice starts at a multiple of this and of the local size, so that it cuts no tile and no group.
    static constexpr std::uint64_t grain = 64;
};

/// One part of a launch, as far as the choice of a variant goes.
struct Launch {
    /// A WeftLaunch and the arguments, aligned to 128 bytes. Addresses in it need not be filled in yet.
    std::span<const std::byte> block;
    /// No buffer or image that the kernel may write overlaps another argument's memory.
    bool disjoint = false;
    /// The size of the largest buffer or image among the arguments.
    std::uint64_t largestBuffer = UINT64_MAX;

    /// What to run of it. Only a device that shares the host's memory is ever given less than all.
    Slice slice{};
    /// Under WEFT_CHECK, the command's share of the checker.
    check::Record* check = nullptr;

    [[nodiscard]] const WeftLaunch& header() const { return *reinterpret_cast<const WeftLaunch*>(block.data()); }
};

} // namespace weft::compiler
