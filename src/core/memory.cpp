#include "core/memory.hpp"

#include "core/host_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/machine.hpp"

#include <algorithm>

namespace weft::core {

std::size_t Place::reach(const Extent& extent) const {
    return cappedSum(
        cappedSum(cappedProduct(extent.slices - 1, layout.slicePitch), cappedProduct(extent.rows - 1, layout.rowPitch)),
        extent.bytes);
}

Memory::Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, std::size_t bytes, void* hostPointer)
    : ContextObject(context), type_(type), flags_(flags), bytes_(bytes),
      ownStorage_(std::in_place, context, bytes, (flags & CL_MEM_USE_HOST_PTR) ? hostPointer : nullptr,
                  (flags & CL_MEM_ALLOC_HOST_PTR) != 0),
      storage_(*ownStorage_) {}

Memory::Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, std::size_t offset, std::size_t bytes)
    : ContextObject(parent.context()), type_(type), flags_(flags), offset_(parent.offset_ + offset), bytes_(bytes),
      parent_(&parent), storage_(parent.storage_) {}

Memory::~Memory() {
    for (const Address address : exposedAddresses_)
        context().addresses().remove(address, *this);
    destructorCallbacks_.call(handle());
}

void* Memory::hostPointer() const {
    return (flags_ & CL_MEM_USE_HOST_PTR) ? pointerTo(address(nullptr)) : nullptr;
}

void Memory::initialize(const Layout& to, const Layout& from, const Extent& extent) {
    // With several devices there is no telling yet which will want it. Small contents travel with their first command,
    // which spares the host a wait, unless a kernel could reach them by address alone.
    const bool movesNow = context().devices().size() == 1 && !(flags_ & CL_MEM_ALLOC_HOST_PTR) &&
                          (bytes_ > Copy::inlineBytes || !exposedAddresses_.empty());
    Device* home = movesNow ? context().devices().front().get() : nullptr;
    Copy copy{Direction::HostToDevice, to, from, extent};
    copy.to.address += address(home);
    joinRows(copy.to, copy.from, copy.extent);
    storage_.bring(home, {0, bytes_}, Access::Overwrite);
    if (home)
        home->transfer(copy);
    else
        copyOnHost(copy, usableThreads());
}

void Memory::exposeAddresses() {
    for (const Ref<Device>& device : context().devices())
        context().addresses().add(exposedAddresses_.emplace_back(address(device.get())), bytes_, *this);
}

void Memory::addMapping(const Mapping& mapping) {
    const std::scoped_lock lock(mappingMutex_);
    mappings_.push_back(mapping);
}

std::optional<Memory::Mapping> Memory::takeMapping(const void* pointer) {
    const std::scoped_lock lock(mappingMutex_);
    const auto found = std::ranges::find(mappings_, pointer, &Mapping::pointer);
    if (found == mappings_.end())
        return std::nullopt;
    const Mapping mapping = *found;
    mappings_.erase(found);
    return mapping;
}

std::size_t Memory::mappingCount() {
    const std::scoped_lock lock(mappingMutex_);
    return mappings_.size();
}

void joinRows(Layout& a, Layout& b, Extent& extent) {
    for (int pass = 0; pass < 2; ++pass) {
        if (extent.rows != 1 && (a.rowPitch != extent.bytes || b.rowPitch != extent.bytes))
            return;
        extent = {extent.bytes * extent.rows, extent.slices, 1};
        a = {a.address, a.slicePitch, 0};
        b = {b.address, b.slicePitch, 0};
    }
}

bool overlap(const Place& a, const Place& b, const Extent& extent) {
    if (&a.memory->storage() != &b.memory->storage() || extent.volume() == 0)
        return false;
    const auto rowStart = [&](const Place& place, std::size_t row) {
        return place.memory->offset() + place.layout.address + row % extent.rows * place.layout.rowPitch +
               row / extent.rows * place.layout.slicePitch;
    };
    const auto bounds = [&](const Place& place) {
        return ByteRange{rowStart(place, 0), rowStart(place, 0) + place.reach(extent)};
    };
    if (!bounds(a).overlaps(bounds(b)))
        return false;
    // Each box's rows come in rising order, so walk the two as in a merge.
    const std::size_t rows = extent.rows * extent.slices;
    for (std::size_t rowA = 0, rowB = 0; rowA < rows && rowB < rows;) {
        const std::size_t startA = rowStart(a, rowA);
        const std::size_t startB = rowStart(b, rowB);
        if (startA + extent.bytes <= startB)
            ++rowA;
        else if (startB + extent.bytes <= startA)
            ++rowB;
        else
            return true;
    }
    return false;
}

} // namespace weft::core
