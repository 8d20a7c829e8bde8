#pragma once

#include "core/device.hpp"
#include "core/heap.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace weft::core {

class Context;

struct ByteRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool overlaps(const ByteRange& other) const { return begin < other.end && other.begin < end; }
};

enum class Access : std::uint8_t {
    Read,
    ReadWrite,
    /// Writes every byte without reading, so the old contents need not move.
    Overwrite,
};

/// The bytes behind a buffer or an image and all the objects made from it. Thread-safe.
///
/// There is a replica for the host and for each device with memory of its own, made on first use. For each range it
/// knows which replicas are current, so devices may work on separate sub-buffers at once. In a context that has only
/// the host's memory there is nothing to track, nor where the application's memory is shared with every device. A null
/// device stands for the host.
class Storage {
public:
    /// The host's replica is `userMemory` if that is given, and is pinned if `pinned`.
    Storage(Context& context, std::size_t bytes, void* userMemory, bool pinned);
    ~Storage();

    /// Puts the host's replica, which must not exist yet, at the same address as the device's. False if it cannot.
    bool mirror(Device& device);
    [[nodiscard]] bool mirrored() const { return mirrored_; }

    /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
    Address address(Device* device) {
        const Address known = hostAddress_.load(std::memory_order_acquire);
        return known != 0 && (!tracked_ || onHost(device)) ? known : allocate(device);
    }

    /// Whether the device has the range's contents.
    [[nodiscard]] bool current(Device* device, ByteRange range) { return !tracked_ || checkCurrent(device, range, 0); }

    /// Whether it has them, or one of its streams can fetch them from pinned memory without the host's help.
    [[nodiscard]] bool withinReach(Device* device, ByteRange range) {
        return !tracked_ || checkCurrent(device, range, pinned_ && !onHost(device) ? host : 0);
    }

    /// Copies over what the device lacks. That is done on return, or for what was within reach, before the later
    /// operations of the device's `stream`, if one is given. A write makes the other replicas stale.
    void bring(Device* device, ByteRange range, Access access, Stream* stream = nullptr) {
        if (tracked_)
            migrate(device, range, access, pinned_ && !onHost(device) ? stream : nullptr);
    }

    /// A number for the present contents, which no others share. Zero if writes may go unnoticed.
    std::uint32_t version();

private:
    /// A bit for each replica, the host's first. Zero means that nothing has been stored yet.
    using Holders = std::uint64_t;
    static constexpr Holders host = 1;

    struct Replica {
        Device* device = nullptr;
        Allocation allocation;
    };

    /// A range that counts as current for readers, though a stream has yet to copy it.
    struct Arrival {
        const Stream* stream;
        Holders holder;
        ByteRange range;
        std::shared_ptr<Fence> done;
    };

    static bool onHost(const Device* device) { return !device || device->sharesHostMemory(); }

    Address allocate(Device* device);
    Address allocateHost();
    Holders holderOf(Device* device);
    Replica& replicaIn(Holders holders);
    bool checkCurrent(Device* device, ByteRange range, Holders substitutes);
    bool awaitsOtherStream(const Stream* stream, Holders holder, ByteRange range);
    void migrate(Device* device, ByteRange range, Access access, Stream* stream);
    Holders fetch(Holders to, Holders holders, ByteRange range, Stream* stream);

    const std::size_t bytes_;
    const bool tracked_;
    Heap& hostHeap_;
    bool pinned_;
    bool mirrored_ = false;
    std::atomic<Address> hostAddress_;
    Allocation hostAllocation_;
    std::atomic<std::uint32_t> version_ = 0;

    std::mutex mutex_;
    std::vector<Replica> replicas_;
    std::vector<Arrival> arrivals_;
    /// Each entry holds from its offset up to the next one's.
    std::map<std::size_t, Holders> segments_;
};

} // namespace weft::core
