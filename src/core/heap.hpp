#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::core {

/// A place in a device's memory or in the host's, as kernels see it.
using Address = std::uint64_t;

inline Address addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline std::byte* pointerTo(Address address) {
    return reinterpret_cast<std::byte*>(address);
}

/// The alignment of every allocation and sub-buffer: that of the largest type, long16.
inline constexpr std::size_t baseAlignment = 128;

class Heap;

/// A block of a heap's memory, which returns to that heap.
class Allocation {
public:
    Allocation() = default;
    Allocation(Allocation&& other) noexcept { swap(other); }
    Allocation& operator=(Allocation&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Allocation();

    [[nodiscard]] Address address() const { return address_; }
    explicit operator bool() const { return heap_ != nullptr; }

private:
    friend class Heap;
    Allocation(Heap& heap, Address address, std::size_t bytes) : heap_(&heap), address_(address), bytes_(bytes) {}

    void swap(Allocation& other) noexcept {
        std::swap(heap_, other.heap_);
        std::swap(address_, other.address_);
        std::swap(bytes_, other.bytes_);
    }

    Heap* heap_ = nullptr;
    Address address_ = 0;
    std::size_t bytes_ = 0;
};

/// One kind of memory, with a pool in front of it. Freed blocks are kept for reuse up to a limit, and given back when
/// they have lain idle or an allocation fails. A heap lives as long as the process. Thread-safe.
class Heap {
public:
    explicit Heap(std::size_t poolLimit);
    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;

    /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
    Allocation allocate(std::size_t bytes);

protected:
    ~Heap() = default;

    /// New memory, aligned to baseAlignment, or zero if there is not enough. Any thread may call these two.
    virtual Address acquire(std::size_t bytes) = 0;
    virtual void release(Address address, std::size_t bytes) noexcept = 0;
    /// Told when a block's owner is done with it, whether it is then pooled or released.
    virtual void vacate(Address /*address*/, std::size_t /*bytes*/) noexcept {}

private:
    friend class Allocation;

    struct Spare {
        Address address;
        std::uint64_t epoch; ///< When it was freed, in sweeps.
    };

    Address reuse(std::size_t bytes);
    void recycle(Address address, std::size_t bytes) noexcept;
    /// Releases the blocks freed before `epoch`.
    void trim(std::uint64_t epoch);
    void sweepUntilEmpty();

    const std::size_t poolLimit_;
    std::mutex mutex_;
    std::map<std::size_t, std::vector<Spare>> spares_;
    std::size_t pooledBytes_ = 0;
    std::uint64_t epoch_ = 0;
    bool sweeping_ = false;
};

} // namespace weft::core
