#pragma once

#include "builtins/abi.h"

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::compiler {

/// One part of a launch, as far as the choice of a variant goes.
struct Launch {
    /// A WeftLaunch and the arguments, aligned to 128 bytes. Addresses in it need not be filled in yet.
    std::span<const std::byte> block;
    /// No buffer or image that the kernel may write overlaps another argument's memory.
    bool disjoint = false;
    /// The size of the largest buffer or image among the arguments.
    std::uint64_t largestBuffer = UINT64_MAX;

    [[nodiscard]] const WeftLaunch& header() const { return *reinterpret_cast<const WeftLaunch*>(block.data()); }
};

} // namespace weft::compiler
