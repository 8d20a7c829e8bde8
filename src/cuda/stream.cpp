#include "cuda/stream.hpp"

#include "cuda/backend.hpp"
#include "cuda/copies.hpp"
#include "cuda/heaps.hpp"

namespace weft::cuda {
namespace {

/// Left to itself with ordinary memory, the CUDA driver copies on one core, and spins while earlier work runs.
bool needsStaging(const core::Copy& copy) {
    if (!copy.mayBlock())
        return false;
    const auto& [bytes, rows, slices] = copy.extent;
    const core::Layout& host = copy.direction == core::Direction::HostToDevice ? copy.from : copy.to;
    return !isPinned(host.address, offset(host, bytes - 1, rows - 1, slices - 1).address);
}

} // namespace

void Stream::copy(const core::Copy& copy) {
    if (copy.extent.volume() == 0)
        return;
    const Context::Current current(timeline_->context());
    if (needsStaging(copy))
        staging_.copy(copy, *timeline_);
    else
        issueCopy(copy, timeline_->stream());
}

void Stream::fill(const core::Fill& fill) {
    if (fill.extent.volume() == 0)
        return;
    const Context::Current current(timeline_->context());
    issueFill(fill, timeline_->stream());
}

void Stream::launch(const core::Code& code, const compiler::Launch& launch) {
    const Context::Current current(timeline_->context());
    static_cast<const Code&>(code).launch(launch, timeline_->stream());
}

std::shared_ptr<core::Fence> Stream::fence(bool timed) {
    const Context::Current current(timeline_->context());
    return timed ? makeTimedFence(*timeline_, clock_) : makeFence(timeline_);
}

} // namespace weft::cuda
