#include "core/context.hpp"

#include "core/queue.hpp"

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

void Context::addQueue(Queue& queue) {
    const std::scoped_lock lock(queueMutex_);
    queues_.insert(&queue);
}

void Context::removeQueue(Queue& queue) {
    const std::scoped_lock lock(queueMutex_);
    queues_.erase(&queue);
    std::erase_if(defaultDeviceQueues_, [&](const auto& entry) { return entry.second == &queue; });
}

Ref<Queue> Context::defaultDeviceQueue(const Device& device) const {
    const std::scoped_lock lock(queueMutex_);
    const auto found = defaultDeviceQueues_.find(&device);
    return found == defaultDeviceQueues_.end() ? nullptr : Ref<Queue>::unlessDying(found->second);
}

Ref<Queue> Context::setDefaultDeviceQueue(Queue& queue, bool replace) {
    const std::scoped_lock lock(queueMutex_);
    Queue*& present = defaultDeviceQueues_[&queue.device()];
    if (Ref<Queue> earlier = present && !replace ? Ref<Queue>::unlessDying(present) : nullptr)
        return earlier;
    present = &queue;
    return &queue;
}

std::vector<Ref<Queue>> Context::queues() const {
    std::vector<Ref<Queue>> alive;
    const std::scoped_lock lock(queueMutex_);
    alive.reserve(queues_.size());
    for (Queue* queue : queues_)
        if (auto held = Ref<Queue>::unlessDying(queue))
            alive.push_back(std::move(held));
    return alive;
}

void Context::report(const std::string& message) const {
    if (notify_)
        notify_(message.c_str(), nullptr, 0, userData_);
}

} // namespace weft::core
