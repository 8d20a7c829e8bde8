#pragma once

#include "cuda/textures.hpp"

namespace weft::cuda {

/// The GPU's own memory.
class DeviceHeap final : public core::Heap {
public:
    DeviceHeap(Context& context, Textures& textures, std::size_t poolLimit)
        : Heap(poolLimit), context_(context), textures_(textures) {}

private:
    core::Address acquire(std::size_t bytes) override;
    void release(core::Address address, std::size_t bytes) noexcept override;
    void vacate(core::Address address, std::size_t bytes) noexcept override { textures_.orphan(address, bytes); }

    Context& context_;
    Textures& textures_;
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

/// What CUDA takes an address for: Host if it is page-locked, Unknown if it is ordinary. A context must be current.
MemoryType memoryTypeOf(core::Address address);

} // namespace weft::cuda
