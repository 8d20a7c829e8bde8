#pragma once

#include "core/device.hpp"

#include <atomic>

namespace weft::cuda {

/// A device with memory of its own. Like a GPU it works late: an operation is done only when a fence after it is
/// looked at. It runs no kernels.
class MockDevice final : public core::Device {
public:
    /// Like any root device, it lives as long as the process.
    static MockDevice& create(std::size_t memoryBytes = std::size_t{1} << 30);

    [[nodiscard]] const core::Backend& backend() const override;
    core::Heap& heap() override { return heap_; }
    std::unique_ptr<core::Stream> createStream() override;

    std::atomic<std::size_t> bytesReceived = 0;
    std::atomic<std::size_t> bytesSent = 0;
    std::atomic<std::size_t> fencesFollowed = 0;
    /// While it is set, no fence is reached. Whoever clears it must notify all.
    std::atomic<bool> paused = false;
    /// Once set, every fence throws.
    std::atomic<bool> faulted = false;

private:
    class LimitedHeap final : public core::Heap { // NOLINT(cppcoreguidelines-virtual-class-destructor): a member
    public:
        explicit LimitedHeap(std::size_t bytes) : Heap(bytes), freeBytes_(bytes) {}

    private:
        core::Address acquire(std::size_t bytes) override;
        void release(core::Address address, std::size_t bytes) noexcept override;

        std::atomic<std::size_t> freeBytes_;
    };

    explicit MockDevice(std::size_t memoryBytes);

    LimitedHeap heap_;
};

} // namespace weft::cuda
