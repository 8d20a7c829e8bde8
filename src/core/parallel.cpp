#include "core/parallel.hpp"

#include "core/thread_pool.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <memory_resource>
#include <vector>

namespace weft::core {
namespace {

/// A thread takes this fraction of what is left of a share: few steps for even work, and small last ones for uneven.
constexpr std::uint64_t stepsPerShare = 6;

struct alignas(64) Share {
    std::atomic<std::uint64_t> next = 0;
    std::uint64_t end = 0;
    std::atomic<bool> owned = false;

    /// Until a second thread has `arrived`, the work so far has been brief, so the steps lengthen: `stride` is the
    /// last.
    void exhaust(RangeBody body, const std::atomic<unsigned>& arrived, std::uint64_t& stride) {
        for (std::uint64_t begin = next.load(std::memory_order_relaxed); begin < end;) {
            const std::uint64_t least = arrived.load(std::memory_order_relaxed) == 1 ? cappedProduct(stride, 4) : 0;
            stride = std::clamp(least, 1 + (end - begin - 1) / stepsPerShare, end - begin);
            const std::uint64_t stop = begin + stride;
            if (next.compare_exchange_weak(begin, stop, std::memory_order_relaxed)) {
                body(begin, stop);
                begin = stop;
            }
        }
    }
};

void shareWork(unsigned threads, FunctionRef<void()> work) {
    std::atomic_flag failed;
    std::exception_ptr failure;
    ThreadPool::instance().share(
        [&] {
            try {
                work();
            } catch (...) {
                if (!failed.test_and_set())
                    failure = std::current_exception();
            }
        },
        threads - 1);
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace

void parallelFor(std::uint64_t units, unsigned threads, RangeBody body, FunctionRef<void()> leave) {
    threads = static_cast<unsigned>(std::min<std::uint64_t>(threads, units));
    if (threads <= 1) {
        body(0, units);
        leave();
        return;
    }
    alignas(Share) std::array<std::byte, 32 * sizeof(Share)> storage;
    std::pmr::monotonic_buffer_resource arena(storage.data(), storage.size());
    std::pmr::vector<Share> shares(threads, &arena);
    const std::uint64_t each = units / threads;
    const std::uint64_t rest = units % threads;
    std::uint64_t begin = 0;
    for (unsigned index = 0; index < threads; ++index) {
        shares[index].next.store(begin, std::memory_order_relaxed);
        shares[index].end = begin += each + (index < rest ? 1 : 0);
    }
    std::atomic<unsigned> arrived = 0;
    shareWork(threads, [&] {
        arrived.fetch_add(1, std::memory_order_relaxed);
        thread_local unsigned usual = 0;
        unsigned own = usual % threads;
        while (shares[own].owned.exchange(true, std::memory_order_relaxed))
            own = (own + 1) % threads;
        usual = own;
        std::uint64_t stride = 0;
        for (unsigned step = 0; step < threads; ++step)
            shares[(own + step) % threads].exhaust(body, arrived, stride);
        leave();
    });
}

void parallelForInOrder(std::uint64_t units, unsigned threads, RangeBody body) {
    std::atomic<std::uint64_t> next = 0;
    const auto work = [&] {
        for (std::uint64_t unit = next++; unit < units; unit = next++)
            body(unit, unit + 1);
    };
    threads = static_cast<unsigned>(std::min<std::uint64_t>(threads, units));
    if (threads <= 1)
        work();
    else
        shareWork(threads, work);
}

} // namespace weft::core
