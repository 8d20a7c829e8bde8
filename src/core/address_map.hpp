#pragma once

#include "core/device.hpp"
#include "core/heap.hpp"

#include <CL/cl.h>

#include <map>
#include <optional>
#include <shared_mutex>

namespace weft::core {

/// Memory that the application refers to by address.
struct Region {
    Address start = 0;
    std::size_t bytes = 0;
    /// A buffer with a device address, or the one behind an allocation in a GPU's memory. Null in the host's memory.
    Ref<Counted> buffer = {};
    /// Whether it was allocated by address, rather than as a buffer.
    bool shared = false;
    /// What cl_intel_unified_shared_memory reports of it; a type of zero for memory from clSVMAlloc.
    cl_uint unifiedType = 0;
    cl_bitfield unifiedFlags = 0;
    Device* device = nullptr;
};

/// A context's shared allocations, which it owns, and its buffers that have device addresses. Thread-safe.
class AddressMap {
public:
    /// Takes over a shared allocation, whose memory is `allocation` or else the region's buffer.
    void add(Region region, Allocation allocation);
    /// False unless an allocation starts at `address`.
    bool free(Address address);

    /// The buffer must remove its addresses before it goes.
    void add(Address address, std::size_t bytes, Counted& buffer);
    void remove(Address address, const Counted& buffer);

    /// The region that holds `address`.
    [[nodiscard]] std::optional<Region> find(Address address) const;

private:
    struct Entry {
        Region region;
        Allocation allocation;
        Counted* buffer = nullptr;
    };

    mutable std::shared_mutex mutex_;
    std::map<Address, Entry> entries_;
};

} // namespace weft::core
