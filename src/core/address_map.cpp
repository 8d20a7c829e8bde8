#include "core/address_map.hpp"

#include <mutex>

namespace weft::core {

void AddressMap::add(Region region, Allocation allocation) {
    const Address start = region.start;
    region.shared = true;
    const std::scoped_lock lock(mutex_);
    entries_.insert_or_assign(start, Entry{std::move(region), std::move(allocation)});
}

bool AddressMap::free(Address address) {
    // The memory goes back once the lock is free again.
    decltype(entries_)::node_type freed;
    const std::scoped_lock lock(mutex_);
    if (const auto found = entries_.find(address); found != entries_.end() && found->second.region.shared)
        freed = entries_.extract(found);
    return !freed.empty();
}

void AddressMap::add(Address address, std::size_t bytes, Counted& buffer) {
    const std::scoped_lock lock(mutex_);
    // A buffer over shared memory is already covered by that allocation's entry.
    const auto after = entries_.upper_bound(address);
    if (after == entries_.begin() || address - std::prev(after)->first >= std::prev(after)->second.region.bytes)
        entries_.emplace_hint(after, address, Entry{{.start = address, .bytes = bytes}, {}, &buffer});
}

void AddressMap::remove(Address address, const Counted& buffer) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = entries_.find(address); found != entries_.end() && found->second.buffer == &buffer)
        entries_.erase(found);
}

std::optional<Region> AddressMap::find(Address address) const {
    const std::shared_lock lock(mutex_);
    const auto after = entries_.upper_bound(address);
    if (after == entries_.begin())
        return std::nullopt;
    const Entry& entry = std::prev(after)->second;
    if (address - entry.region.start >= entry.region.bytes)
        return std::nullopt;
    Region region = entry.region;
    if (entry.buffer) {
        region.buffer = Ref<Counted>::unlessDying(entry.buffer);
        if (!region.buffer)
            return std::nullopt;
    }
    return region;
}

} // namespace weft::core
