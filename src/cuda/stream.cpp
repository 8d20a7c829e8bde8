#include "cuda/stream.hpp"

#include "cuda/backend.hpp"
#include "cuda/copies.hpp"
#include "cuda/graph.hpp"
#include "cuda/heaps.hpp"

namespace weft::cuda {
namespace {

/// Left to itself with ordinary memory, the CUDA driver copies on one core, and spins while earlier work runs.
bool needsStaging(const core::Copy& copy) {
    if (!copy.mayBlock())
        return false;
    const auto& [bytes, rows, slices] = copy.extent;
    const core::Layout& host = copy.direction == core::Direction::HostToDevice ? copy.from : copy.to;
    return memoryTypeOf(host.address) != MemoryType::Host ||
           memoryTypeOf(offset(host, bytes - 1, rows - 1, slices - 1).address) != MemoryType::Host;
}

/// CUDA would take the host's mirror of shared memory for the device's memory, which has the same address.
bool readsMirror(const core::Copy& copy) {
    return copy.direction == core::Direction::HostToDevice && memoryTypeOf(copy.from.address) == MemoryType::Device;
}

} // namespace

void Stream::copy(const core::Copy& copy) {
    if (copy.extent.volume() == 0)
        return;
    const Context::Current current(timeline_->context());
    if (needsStaging(copy)) {
        staging_.copy(copy, *timeline_);
    } else if (readsMirror(copy)) {
        const std::vector bytes(core::pointerTo(copy.from.address),
                                core::pointerTo(copy.from.address + copy.extent.bytes));
        issueCopy({copy.direction, copy.to, {core::addressOf(bytes.data())}, copy.extent}, issuing().stream());
    } else {
        issueCopy(copy, issuing().stream());
    }
}

void Stream::fill(const core::Fill& fill) {
    if (fill.extent.volume() != 0)
        issueFill(fill, issuing().stream());
}

void Stream::launch(const core::Code& code, const compiler::Launch& launch) {
    static_cast<const Code&>(code).launch(launch, issuing().stream(), backwards_);
}

std::unique_ptr<core::Batch> Stream::prepare(std::span<const core::Operation> operations) {
    return makeGraph(timeline_->context(), operations);
}

std::shared_ptr<core::Fence> Stream::fence(bool timed) {
    return timed ? makeTimedFence(*timeline_, clock_) : makeFence(timeline_);
}

void Stream::follow(const std::shared_ptr<core::Fence>& fence) {
    check(driver().followEvent(issuing().stream(), eventOf(*fence), 0), "wait for another queue");
}

} // namespace weft::cuda
