#include "core/shared_allocation.hpp"

#include "core/host_memory.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>

namespace weft::core {
namespace {

/// The GPU whose memory an allocation should lie in, if any.
Device* homeOf(const Context& context, const Region& region, Sharing sharing) {
    Device* device = sharing == Sharing::Device ? region.device : context.devices().front().get();
    const bool alone = sharing == Sharing::Device || (sharing == Sharing::Coarse && context.devices().size() == 1);
    return alone && !device->sharesHostMemory() ? device : nullptr;
}

} // namespace

Address allocateShared(Context& context, Region region, Sharing sharing, std::size_t alignment) {
    alignment = std::max(alignment, baseAlignment);
    const std::size_t bytes = region.bytes + (alignment - baseAlignment);
    if (Device* home = homeOf(context, region, sharing)) {
        const auto buffer = make<Memory>(context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, bytes, nullptr);
        buffer->hide();
        // Kernels may write it unannounced, so only the GPU's replica is ever current, but for what is mapped.
        buffer->storage().bring(home, {0, bytes}, Access::Overwrite);
        if (sharing == Sharing::Device || buffer->storage().mirror(*home)) {
            const Address start = region.start = roundUp(buffer->address(home), alignment);
            region.buffer = Ref<Counted>(buffer.get());
            region.device = home;
            context.addresses().add(std::move(region), {});
            return start;
        }
    }
    Device* discrete = context.discreteDevice();
    Allocation allocation = (discrete ? discrete->pinnedHeap() : hostHeap()).allocate(bytes);
    const Address start = region.start = roundUp(allocation.address(), alignment);
    context.addresses().add(std::move(region), std::move(allocation));
    return start;
}

Place placeAt(Context& context, Address address) {
    const std::optional<Region> region = context.discreteDevice() ? context.addresses().find(address) : std::nullopt;
    if (!region || !region->shared || !region->buffer)
        return {nullptr, {address}};
    auto& buffer = static_cast<Memory&>(*region->buffer);
    return {&buffer, {address - buffer.address(region->device)}};
}

} // namespace weft::core
