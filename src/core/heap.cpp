#include "core/heap.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/fork.hpp"
#include "support/threads.hpp"

#include <algorithm>
#include <bit>

namespace weft::core {
namespace {

/// A block is given back at the second sweep after it was freed.
constexpr std::chrono::seconds sweepInterval(1);

/// Sixteen sizes to each power of two, so that blocks of nearly the same size can stand in for each other.
std::size_t sizeClass(std::size_t bytes) {
    return roundUp(std::max<std::size_t>(bytes, 1), std::max(std::bit_floor(bytes) / 16, baseAlignment));
}

} // namespace

Allocation::~Allocation() {
    if (heap_)
        heap_->recycle(address_, bytes_);
}

Heap::Heap(std::size_t poolLimit) : poolLimit_(poolLimit) {
    onFork([this] { mutex_.lock(); },
           [this](bool inChild) {
               sweeping_ = sweeping_ && !inChild;
               mutex_.unlock();
           });
}

Allocation Heap::allocate(std::size_t bytes) {
    const std::size_t rounded = sizeClass(bytes) <= poolLimit_ ? sizeClass(bytes) : bytes;
    Address address = reuse(rounded);
    if (address == 0)
        address = acquire(rounded);
    if (address == 0) {
        trim(std::numeric_limits<std::uint64_t>::max());
        address = acquire(rounded);
    }
    require(address != 0, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", bytes);
    return {*this, address, rounded};
}

Address Heap::reuse(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = spares_.find(bytes);
    if (found == spares_.end() || found->second.empty())
        return 0;
    const Address address = found->second.back().address;
    found->second.pop_back();
    pooledBytes_ -= bytes;
    return address;
}

void Heap::recycle(Address address, std::size_t bytes) noexcept {
    vacate(address, bytes);
    try {
        std::unique_lock lock(mutex_);
        if (bytes <= poolLimit_ && pooledBytes_ + bytes > poolLimit_) {
            // What was freed last is the likeliest to be wanted again.
            lock.unlock();
            trim(std::numeric_limits<std::uint64_t>::max());
            lock.lock();
        }
        if (pooledBytes_ + bytes <= poolLimit_) {
            if (!sweeping_)
                startThread("weft-sweeper", [this] { sweepUntilEmpty(); });
            sweeping_ = true;
            spares_[bytes].push_back({address, epoch_});
            pooledBytes_ += bytes;
            return;
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a block that cannot be pooled is released
    }
    release(address, bytes);
}

void Heap::trim(std::uint64_t epoch) {
    std::vector<std::pair<Address, std::size_t>> expired;
    {
        const std::scoped_lock lock(mutex_);
        for (auto& [bytes, spares] : spares_) {
            const auto fresh = std::ranges::lower_bound(spares, epoch, {}, &Spare::epoch);
            for (auto spare = spares.begin(); spare != fresh; ++spare)
                expired.emplace_back(spare->address, bytes);
            pooledBytes_ -= bytes * (fresh - spares.begin());
            spares.erase(spares.begin(), fresh);
        }
        std::erase_if(spares_, [](const auto& entry) { return entry.second.empty(); });
    }
    for (const auto& [address, bytes] : expired)
        release(address, bytes);
}

void Heap::sweepUntilEmpty() {
    for (;;) {
        std::this_thread::sleep_for(sweepInterval);
        std::unique_lock lock(mutex_);
        if (pooledBytes_ == 0) {
            sweeping_ = false;
            return;
        }
        const std::uint64_t epoch = epoch_++;
        lock.unlock();
        try {
            trim(epoch);
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the next sweep tries again
        }
    }
}

} // namespace weft::core
