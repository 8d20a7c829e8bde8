#include "core/parallel.hpp"

#include "core/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <memory_resource>
#include <vector>

namespace weft::core {
namespace {

/// A thread takes this fraction of what is left of a share: few steps for even work, and small last ones for uneven.
constexpr std::uint32_t stepsPerShare = 4;
constexpr std::uint64_t piecesPerShare = 64;

/// Divides `count` things among `parts` as evenly as it can, and says where one part starts.
std::uint64_t startOf(std::uint64_t part, std::uint64_t parts, std::uint64_t count) {
    return count / parts * part + std::min(part, count % parts);
}

/// Its owner works from the front and others from the back, so that each thread mostly meets the data that it had in
/// the last launch.
class alignas(64) Share {
public:
    void cover(std::uint64_t begin, std::uint64_t end) {
        begin_ = begin;
        units_ = end - begin;
        pieces_ = std::min(units_, piecesPerShare);
        left_.store({.front = 0, .back = pieces_}, std::memory_order_relaxed);
    }

    bool claim() { return !owned_.exchange(true, std::memory_order_relaxed); }

    /// Until a second thread has `arrived`, the work so far has been brief, so the steps lengthen: `step` is the last.
    void exhaust(RangeBody body, bool own, const std::atomic<unsigned>& arrived, std::uint32_t& step) {
        for (Pieces left = left_.load(std::memory_order_relaxed); left.front < left.back;) {
            const std::uint32_t count = left.back - left.front;
            const std::uint32_t least = arrived.load(std::memory_order_relaxed) == 1 ? 2 * step : 0;
            step = std::clamp(least, 1 + (count - 1) / stepsPerShare, count);
            const Pieces rest = own ? Pieces{left.front + step, left.back} : Pieces{left.front, left.back - step};
            if (left_.compare_exchange_weak(left, rest, std::memory_order_relaxed)) {
                const std::uint32_t first = own ? left.front : rest.back;
                body(unitAt(first), unitAt(first + step));
                left = left_.load(std::memory_order_relaxed);
            }
        }
    }

private:
    struct alignas(8) Pieces {
        std::uint32_t front;
        std::uint32_t back;
    };

    [[nodiscard]] std::uint64_t unitAt(std::uint32_t piece) const { return begin_ + startOf(piece, pieces_, units_); }

    std::atomic<Pieces> left_;
    std::atomic<bool> owned_ = false;
    std::uint32_t pieces_ = 0;
    std::uint64_t begin_ = 0;
    std::uint64_t units_ = 0;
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
    for (unsigned index = 0; index < threads; ++index)
        shares[index].cover(startOf(index, threads, units), startOf(index + 1, threads, units));
    std::atomic<unsigned> arrived = 0;
    shareWork(threads, [&] {
        arrived.fetch_add(1, std::memory_order_relaxed);
        thread_local unsigned usual = 0;
        unsigned own = usual % threads;
        while (!shares[own].claim())
            own = (own + 1) % threads;
        usual = own;
        std::uint32_t step = 0;
        for (unsigned distance = 0; distance < threads; ++distance)
            shares[(own + distance) % threads].exhaust(body, distance == 0, arrived, step);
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
