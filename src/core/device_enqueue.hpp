// Kernels that enqueue kernels, on a device that works in the host's memory.
#pragma once

#include "compiler/launch.hpp"
#include "core/kernel.hpp"

#include <span>

namespace weft::core {

/// What a launch from the host and its descendants may have outstanding, whatever sizes their queues were given.
inline constexpr cl_uint deviceQueueBytes = 64 << 20;
inline constexpr cl_uint maxDeviceEvents = 1 << 18;

/// A kernel that may enqueue, with what its children need as that was when the host enqueued it.
class ParentKernel {
public:
    ParentKernel(Device& device, const Kernel& kernel);

    /// Runs these parts of its launch, and then all its descendants. Throws if any of them fails.
    void run(Stream& stream, std::span<const compiler::Launch> parts) const;

private:
    class Family;

    Device& device_;
    Kernel::Entry entry_;
    Address defaultQueue_ = 0;
    bool detailedErrors_;
};

} // namespace weft::core
