#include "cuda/heaps.hpp"

namespace weft::cuda {
namespace {

/// Lack of memory is for the pool to handle; any other failure means that the GPU has faulted.
bool allocated(Status status) {
    if (status == Status::OutOfMemory)
        return false;
    check(status, "allocate memory");
    return true;
}

} // namespace

core::Address DeviceHeap::acquire(std::size_t bytes) {
    const Context::Current current(context_);
    core::Address address = 0;
    return allocated(driver().allocate(&address, bytes)) ? address : 0;
}

void DeviceHeap::release(core::Address address, std::size_t bytes) noexcept {
    textures_.forget(address, bytes);
    context_.destroy(driver().free, address);
}

core::Address PinnedHeap::acquire(std::size_t bytes) {
    const Context::Current current(context_);
    void* memory = nullptr;
    return allocated(driver().allocatePinned(&memory, bytes, portableMappedMemory)) ? core::addressOf(memory) : 0;
}

void PinnedHeap::release(core::Address address, std::size_t /*bytes*/) noexcept {
    context_.destroy(driver().freePinned, static_cast<void*>(core::pointerTo(address)));
}

MemoryType memoryTypeOf(core::Address address) {
    PointerAttribute name = PointerAttribute::MemoryType;
    MemoryType type = MemoryType::Unknown;
    void* answer = &type;
    return driver().pointerAttributes(1, &name, &answer, address) == Status::Success ? type : MemoryType::Unknown;
}

} // namespace weft::cuda
