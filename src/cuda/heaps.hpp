#pragma once

#include "cuda/context.hpp"

namespace weft::cuda {

/// The GPU's own memory.
class DeviceHeap final : public core::Heap {
public:
    DeviceHeap(Context& context, std::size_t poolLimit) : Heap(poolLimit), context_(context) {}

private:
    core::Address acquire(std::size_t bytes) override;
    void release(core::Address address, std::size_t bytes) noexcept override;

    Context& context_;
};

/// Page-locked host memory, which every GPU can reach directly.
class PinnedHeap final : public core::Heap {
public:
    PinnedHeap(Context& context, std::size_t poolLimit) : Heap(poolLimit), context_(context) {}

private:
    core::Address acquire(std::size_t bytes) override;
    void release(core::Address address, std::size_t bytes) noexcept override;

    Context& context_;
};

/// Whether all of these host bytes are page-locked. A context must be current.
bool isPinned(core::Address first, core::Address last);

} // namespace weft::cuda
