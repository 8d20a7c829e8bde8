#include "mock_device.hpp"

#include "core/host_memory.hpp"
#include "support/error.hpp"

#include <cstring>
#include <deque>
#include <functional>

namespace weft::cuda {
namespace {

/// The operations that a stream has been given and has not done yet.
class Backlog {
public:
    void add(std::function<void()> operation) {
        const std::scoped_lock lock(work);
        operations_.push_back(std::move(operation));
    }

    [[nodiscard]] std::size_t given() const {
        const std::scoped_lock lock(work);
        return done_ + operations_.size();
    }

    void workUntil(std::size_t count) {
        const std::scoped_lock lock(work);
        for (; done_ < count; ++done_) {
            operations_.front()();
            operations_.pop_front();
        }
    }

private:
    /// One stream's operation may do another's.
    static inline std::recursive_mutex work;

    std::deque<std::function<void()>> operations_;
    std::size_t done_ = 0;
};

class MockFence final : public core::Fence {
public:
    MockFence(const MockDevice& device, std::shared_ptr<Backlog> backlog)
        : device_(device), backlog_(std::move(backlog)), place_(backlog_->given()) {}

    void wait() override {
        device_.paused.wait(true);
        require(!device_.faulted, CL_OUT_OF_RESOURCES, "the device has faulted");
        backlog_->workUntil(place_);
    }

    bool reached() override {
        if (device_.paused)
            return false;
        wait();
        return true;
    }

    std::uint64_t time() override { return 0; }

private:
    const MockDevice& device_;
    std::shared_ptr<Backlog> backlog_;
    std::size_t place_;
};

class MockStream final : public core::Stream {
public:
    explicit MockStream(MockDevice& device) : device_(device), backlog_(std::make_shared<Backlog>()) {}

    void copy(const core::Copy& copy) override {
        if (copy.direction != core::Direction::WithinDevice)
            (copy.direction == core::Direction::HostToDevice ? device_.bytesReceived : device_.bytesSent) +=
                copy.extent.volume();
        backlog_->add([copy] { core::copyOnHost(copy, 1); });
    }

    void fill(const core::Fill& fill) override {
        backlog_->add([fill, pattern = std::vector(fill.pattern.begin(), fill.pattern.end())] {
            core::fillOnHost({fill.to, fill.extent, pattern}, 1);
        });
    }

    void launch(const core::Code& /*code*/, const compiler::Launch& /*launch*/) override {}
    std::shared_ptr<core::Fence> fence(bool /*timed*/) override {
        return std::make_shared<MockFence>(device_, backlog_);
    }

    void follow(const std::shared_ptr<core::Fence>& fence) override {
        ++device_.fencesFollowed;
        backlog_->add([fence] { fence->wait(); });
    }

private:
    MockDevice& device_;
    std::shared_ptr<Backlog> backlog_;
};

core::DeviceInfo describe() {
    core::DeviceInfo info;
    info.type = CL_DEVICE_TYPE_GPU;
    return info;
}

} // namespace

MockDevice::MockDevice(std::size_t memoryBytes) : Device(describe()), heap_(memoryBytes) {}

MockDevice& MockDevice::create(std::size_t memoryBytes) {
    return *new MockDevice(memoryBytes);
}

const core::Backend& MockDevice::backend() const {
    fail(CL_INVALID_OPERATION, "a mock device runs no kernels");
}

std::unique_ptr<core::Stream> MockDevice::createStream() {
    return std::make_unique<MockStream>(*this);
}

core::Address MockDevice::LimitedHeap::acquire(std::size_t bytes) {
    if (bytes > freeBytes_)
        return 0;
    freeBytes_ -= bytes;
    return core::addressOf(std::memset(std::aligned_alloc(core::baseAlignment, bytes), 0xee, bytes));
}

void MockDevice::LimitedHeap::release(core::Address address, std::size_t bytes) noexcept {
    std::free(core::pointerTo(address));
    freeBytes_ += bytes;
}

} // namespace weft::cuda
