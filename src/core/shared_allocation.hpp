// Where memory that is allocated by address lies.
#pragma once

#include "core/memory.hpp"

namespace weft::core {

enum class Sharing : std::uint8_t {
    /// The host may touch it at any time. In a context with a GPU it is pinned, and kernels reach it over the bus.
    Fine,
    /// The host touches it only while it is mapped. Where a GPU is alone in its context, it lies in the GPU's memory,
    /// and a mapping is a copy in host pages at the same address.
    Coarse,
    /// Only the region's device touches it.
    Device,
};

/// Adds an allocation to the context's addresses, and returns where it starts.
Address allocateShared(Context& context, Region region, Sharing sharing, std::size_t alignment);

/// What an address stands for: a place in the buffer behind an allocation in a GPU's memory, or else in the host's.
Place placeAt(Context& context, Address address);

} // namespace weft::core
