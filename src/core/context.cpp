#include "core/context.hpp"

#include <algorithm>

namespace weft::core {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Notify notify,
                 void* userData)
    : devices_(std::move(devices)), properties_(std::move(properties)), notify_(notify), userData_(userData) {}

Context::~Context() {
    destructorCallbacks_.call(handle());
}

bool Context::has(const Device& device) const {
    return std::ranges::find(devices_, &device, &Ref<Device>::get) != devices_.end();
}

Device* Context::discreteDevice() const {
    const auto found = std::ranges::find_if_not(devices_, &Device::sharesHostMemory);
    return found == devices_.end() ? nullptr : found->get();
}

cl_ulong Context::maxAllocationBytes() const {
    cl_ulong bytes = 0;
    for (const Ref<Device>& device : devices_)
        bytes = std::max(bytes, device->info().maxAllocationBytes);
    return bytes;
}

void Context::report(const std::string& message) const {
    if (notify_)
        notify_(message.c_str(), nullptr, 0, userData_);
}

} // namespace weft::core
