#include "core/heap.hpp"

#include "support/error.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace weft::core {
namespace {

constexpr std::size_t unit = 1 << 20;

/// Has room for ten units, and pools up to six.
class SmallHeap final : public Heap { // NOLINT(cppcoreguidelines-virtual-class-destructor): never destroyed
public:
    SmallHeap() : Heap(6 * unit) {}

    std::atomic<std::size_t> taken = 0;

private:
    Address acquire(std::size_t bytes) override {
        if (taken + bytes > 10 * unit)
            return 0;
        taken += bytes;
        return next_ += 16 * unit;
    }
    void release(Address /*address*/, std::size_t bytes) noexcept override { taken -= bytes; }

    Address next_ = 0;
};

TEST(Heap, ReusesABlockOfNearlyTheSameSize) {
    static SmallHeap heap;
    const Address first = heap.allocate(unit - 100).address();
    EXPECT_EQ(heap.allocate(unit).address(), first);
}

TEST(Heap, PoolsNoMoreThanItsLimit) {
    static SmallHeap heap;
    {
        const Allocation blocks[] = {heap.allocate(3 * unit), heap.allocate(3 * unit), heap.allocate(3 * unit)};
    }
    EXPECT_LE(heap.taken, 6 * unit);
}

TEST(Heap, GivesUpItsPoolBeforeFailing) {
    static SmallHeap heap;
    heap.allocate(5 * unit);
    const Allocation large = heap.allocate(9 * unit);
    EXPECT_EQ(heap.taken, 9 * unit);
    EXPECT_THROW(heap.allocate(2 * unit), Error);
}

TEST(Heap, GivesIdleBlocksBack) {
    static SmallHeap heap;
    heap.allocate(unit);
    for (int wait = 0; wait < 6000 && heap.taken != 0; ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_EQ(heap.taken, 0U);
}

} // namespace
} // namespace weft::core
