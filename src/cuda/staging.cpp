#include "cuda/staging.hpp"

#include "core/host_memory.hpp"
#include "cuda/copies.hpp"

#include <algorithm>
#include <bit>
#include <deque>

namespace weft::cuda {
namespace {

using core::Copy;

constexpr std::size_t bufferBytes = std::size_t{4} << 20;
constexpr std::size_t smallestPiece = std::size_t{512} << 10;
constexpr std::size_t buffersInFlight = 3;
/// Enough to keep up with the bus.
constexpr unsigned copyThreads = 8;

} // namespace

std::vector<Copy> cut(const Copy& copy, std::size_t limit) {
    const core::Extent& whole = copy.extent;
    core::Extent step{std::min(whole.bytes, limit)};
    step.rows = std::clamp<std::size_t>(limit / whole.bytes, 1, whole.rows);
    step.slices = std::clamp<std::size_t>(limit / (whole.bytes * whole.rows), 1, whole.slices);

    std::vector<Copy> pieces;
    for (std::size_t z = 0; z < whole.slices; z += step.slices)
        for (std::size_t y = 0; y < whole.rows; y += step.rows)
            for (std::size_t x = 0; x < whole.bytes; x += step.bytes)
                pieces.push_back({copy.direction,
                                  offset(copy.to, x, y, z),
                                  offset(copy.from, x, y, z),
                                  {std::min(step.bytes, whole.bytes - x), std::min(step.rows, whole.rows - y),
                                   std::min(step.slices, whole.slices - z)}});
    return pieces;
}

/// A borrowed pinned buffer, which carries one piece at a time.
class Staging::Buffer {
public:
    Buffer(Staging& owner, Timeline& timeline) : owner_(owner), timeline_(timeline) {
        const std::scoped_lock lock(owner_.mutex_);
        if (owner_.spares_.empty())
            owner_.spares_.push_back(owner_.pinned_.allocate(bufferBytes));
        memory_ = std::move(owner_.spares_.back());
        owner_.spares_.pop_back();
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() {
        const std::scoped_lock lock(owner_.mutex_);
        owner_.spares_.push_back(std::move(memory_));
    }

    void start(const Copy& piece) {
        finish();
        const core::Extent& extent = piece.extent;
        const core::Layout packed{memory_.address(), extent.bytes, extent.bytes * extent.rows};
        const Copy in{piece.direction, packed, piece.from, extent};
        const Copy out{piece.direction, piece.to, packed, extent};
        if (piece.direction == core::Direction::HostToDevice) {
            core::copyOnHost(in, copyThreads);
            issueCopy(out, Timeline::Issuing(timeline_).stream());
        } else {
            issueCopy(in, Timeline::Issuing(timeline_).stream());
            drain_ = out;
        }
        busyUntil_ = timeline_.mark();
    }

    void finish() {
        if (const auto mark = std::exchange(busyUntil_, std::nullopt))
            timeline_.wait(*mark);
        if (const auto drain = std::exchange(drain_, std::nullopt))
            core::copyOnHost(*drain, copyThreads);
    }

private:
    Staging& owner_;
    Timeline& timeline_;
    core::Allocation memory_;
    std::optional<Timeline::Mark> busyUntil_;
    std::optional<Copy> drain_;
};

void Staging::copy(const Copy& copy, Timeline& timeline) {
    // The first and last pieces overlap with nothing, so even a modest copy has several.
    const std::vector<Copy> pieces =
        cut(copy, std::clamp(std::bit_ceil(copy.extent.volume()) / 8, smallestPiece, bufferBytes));
    std::deque<Buffer> buffers;
    while (buffers.size() < std::min(pieces.size(), buffersInFlight))
        buffers.emplace_back(*this, timeline);

    for (std::size_t i = 0; i < pieces.size(); ++i)
        buffers[i % buffers.size()].start(pieces[i]);
    for (std::size_t i = 0; i < buffers.size(); ++i)
        buffers[(pieces.size() + i) % buffers.size()].finish();
}

} // namespace weft::cuda
