#pragma once

#include "core/address_map.hpp"
#include "core/destructor_callbacks.hpp"
#include "core/device.hpp"
#include "core/object.hpp"

#include <mutex>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace weft::core {

class Queue;

class Context final : public Object<cl_context, CL_INVALID_CONTEXT> {
public:
    using Notify = void(CL_CALLBACK*)(const char* message, const void* data, std::size_t bytes, void* userData);

    Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Notify notify,
            void* userData);
    ~Context() override;

    [[nodiscard]] std::span<const Ref<Device>> devices() const { return devices_; }
    [[nodiscard]] std::span<const cl_context_properties> properties() const { return properties_; }
    [[nodiscard]] bool has(const Device& device) const;
    /// The first device with memory of its own, if there is one.
    [[nodiscard]] Device* discreteDevice() const;
    [[nodiscard]] cl_ulong maxAllocationBytes() const;

    /// Passes the explanation of an error to the application's callback.
    void report(const std::string& message) const;

    void addQueue(Queue& queue);
    void removeQueue(Queue& queue);
    [[nodiscard]] std::vector<Ref<Queue>> queues() const;
    /// Null if the device has none. Being the default does not keep a queue alive.
    [[nodiscard]] Ref<Queue> defaultDeviceQueue(const Device& device) const;
    /// Returns the default that results: without `replace`, an earlier one stays.
    Ref<Queue> setDefaultDeviceQueue(Queue& queue, bool replace);

    AddressMap& addresses() { return addresses_; }
    DestructorCallbacks<cl_context>& destructorCallbacks() { return destructorCallbacks_; }

private:
    std::vector<Ref<Device>> devices_;
    std::vector<cl_context_properties> properties_;
    Notify notify_;
    void* userData_;
    DestructorCallbacks<cl_context> destructorCallbacks_;
    AddressMap addresses_;
    mutable std::mutex queueMutex_;
    std::unordered_set<Queue*> queues_;
    std::map<const Device*, Queue*> defaultDeviceQueues_;
};

/// An object that belongs to a context, and keeps it alive.
template <typename HandleType, cl_int invalidCode>
class ContextObject : public Object<HandleType, invalidCode> {
public:
    explicit ContextObject(Context& context) : context_(&context) {}

    [[nodiscard]] Context& context() const { return *context_; }

private:
    Ref<Context> context_;
};

} // namespace weft::core
