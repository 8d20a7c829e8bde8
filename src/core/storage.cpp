#include "core/storage.hpp"

#include "core/context.hpp"
#include "core/host_memory.hpp"
#include "core/trace.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::core {
namespace {

/// Where no device works in the host's memory, its replica exists only to be transferred, which pinning speeds up.
Heap& hostHeapFor(const Context& context, std::size_t bytes, bool pinned) {
    constexpr std::size_t unaskedLimit = std::size_t{256} << 20;
    Device* discrete = context.discreteDevice();
    const auto worksOnHost = [](const Ref<Device>& device) { return device->sharesHostMemory(); };
    return discrete && (pinned || (bytes <= unaskedLimit && std::ranges::none_of(context.devices(), worksOnHost)))
               ? discrete->pinnedHeap()
               : hostHeap();
}

bool isSharedHostMemory(Context& context, const void* pointer) {
    const std::optional<Region> region = pointer ? context.addresses().find(addressOf(pointer)) : std::nullopt;
    return region && !region->buffer;
}

std::size_t pageBytes() {
    return sysconf(_SC_PAGESIZE);
}

} // namespace

Storage::Storage(Context& context, std::size_t bytes, void* userMemory, bool pinned)
    : bytes_(bytes), tracked_(context.discreteDevice() && !isSharedHostMemory(context, userMemory)),
      hostHeap_(hostHeapFor(context, bytes, pinned)), pinned_(!userMemory && &hostHeap_ != &hostHeap()),
      hostAddress_(addressOf(userMemory)) {
    if (tracked_)
        segments_ = {{0, userMemory ? host : 0}, {bytes, 0}};
    else
        allocateHost();
}

Storage::~Storage() {
    // The pages at both ends may hold other mirrors too.
    const Address first = mirrored_ ? roundUp(hostAddress_, pageBytes()) : 0;
    if (const Address end = hostAddress_ + bytes_; mirrored_ && first < end)
        madvise(pointerTo(first), (end - first) / pageBytes() * pageBytes(), MADV_DONTNEED);
}

// So that its addresses mean one thing in a process, CUDA reserves them on the host too, as pages without access.
bool Storage::mirror(Device& device) {
    const Address start = allocate(&device);
    const std::size_t before = start % pageBytes();
    if (mprotect(pointerTo(start - before), before + bytes_, PROT_READ | PROT_WRITE) != 0)
        return false;
    hostAddress_ = start;
    pinned_ = false;
    return mirrored_ = true;
}

std::uint32_t Storage::version() {
    static std::atomic<std::uint32_t> versions;
    std::uint32_t none = 0;
    if (tracked_ && !mirrored_ && version_ == 0)
        version_.compare_exchange_strong(none, ++versions);
    return version_;
}

Address Storage::allocate(Device* device) {
    const std::scoped_lock lock(mutex_);
    return onHost(device) ? allocateHost() : replicaIn(holderOf(device)).allocation.address();
}

Address Storage::allocateHost() {
    if (hostAddress_.load() == 0) {
        hostAllocation_ = hostHeap_.allocate(bytes_);
        hostAddress_.store(hostAllocation_.address());
    }
    return hostAddress_.load();
}

/// The bit of a device's replica, which is made if need be.
Storage::Holders Storage::holderOf(Device* device) {
    if (onHost(device))
        return host;
    const std::size_t index = std::ranges::find(replicas_, device, &Replica::device) - replicas_.begin();
    if (index == replicas_.size()) {
        require(index + 1 < std::numeric_limits<Holders>::digits, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a memory object is on {} devices already", index);
        replicas_.push_back({device, device->heap().allocate(bytes_)});
    }
    return Holders{2} << index;
}

Storage::Replica& Storage::replicaIn(Holders holders) {
    return replicas_[std::countr_zero(holders >> 1)];
}

bool Storage::checkCurrent(Device* device, ByteRange range, Holders substitutes) {
    const std::scoped_lock lock(mutex_);
    const Holders holder = holderOf(device) | substitutes;
    return std::all_of(std::prev(segments_.upper_bound(range.begin)), segments_.lower_bound(range.end),
                       [&](const auto& segment) { return segment.second == 0 || (segment.second & holder) != 0; });
}

bool Storage::awaitsOtherStream(const Stream* stream, Holders holder, ByteRange range) {
    std::erase_if(arrivals_, [](const Arrival& arrival) { return arrival.done->reached(); });
    return std::ranges::any_of(arrivals_, [&](const Arrival& arrival) {
        return arrival.stream != stream && arrival.holder == holder && arrival.range.overlaps(range);
    });
}

void Storage::migrate(Device* device, ByteRange range, Access access, Stream* stream) {
    if (range.begin == range.end)
        return;
    if (access != Access::Read)
        version_.store(0, std::memory_order_relaxed);
    const std::scoped_lock lock(mutex_);
    const Holders holder = holderOf(device);
    const auto containing = [&](std::size_t offset) { return std::prev(segments_.upper_bound(offset)); };
    if (const auto only = containing(range.begin); only->second == holder && std::next(only)->first >= range.end)
        return;

    const auto split = [&](std::size_t offset) { return segments_.emplace(offset, containing(offset)->second).first; };
    const auto first = split(range.begin);
    const auto last = split(range.end);
    for (auto segment = first; segment != last; ++segment) {
        Holders& holders = segment->second;
        const ByteRange part{segment->first, std::next(segment)->first};
        // Copying the same bytes again is quicker than waiting for all that another stream has to do first.
        const bool repeats = stream && (holders & host) != 0 && awaitsOtherStream(stream, holder, part);
        if (access != Access::Overwrite && holders != 0 && ((holders & holder) == 0 || repeats)) {
            holders = fetch(holder, holders, part, stream);
            // Any command that touches what this one writes must wait for this one anyway.
            if (stream && access == Access::Read)
                arrivals_.push_back({stream, holder, part, stream->fence(false)});
        }
        holders = access == Access::Read ? holders | holder : holder;
    }

    // Join neighbours that now agree. The entry at the very end stays, to bound the last segment.
    for (auto segment = first == segments_.begin() ? std::next(first) : first;
         segment->first <= range.end && segment->first < bytes_;)
        segment = segment->second == std::prev(segment)->second ? segments_.erase(segment) : std::next(segment);
}

/// Copies a range to a replica that lacks it, by way of the host's. Returns all that hold it then.
Storage::Holders Storage::fetch(Holders to, Holders holders, ByteRange range, Stream* stream) {
    const Layout staging{allocateHost() + range.begin};
    const Extent extent{range.end - range.begin};
    const trace::Span span(
        {.category = "transfer", .step = to == host ? "move to host" : "move to GPU", .bytes = extent.bytes});
    if ((holders & host) == 0) {
        const Replica& source = replicaIn(holders);
        source.device->transfer(
            {Direction::DeviceToHost, staging, {source.allocation.address() + range.begin}, extent});
    }
    if (to != host) {
        const Replica& target = replicaIn(to);
        const Copy copy{Direction::HostToDevice, {target.allocation.address() + range.begin}, staging, extent};
        if (stream)
            stream->copy(copy);
        else
            target.device->transfer(copy);
    }
    return holders | host | to;
}

} // namespace weft::core
