#include "core/host_memory.hpp"

#include "core/parallel.hpp"
#include "support/arithmetic.hpp"
#include "support/machine.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace weft::core {
namespace {

constexpr std::size_t smallPage = 4096;
constexpr std::size_t hugePage = std::size_t{2} << 20;
constexpr std::size_t cacheLine = 64;

class HostHeap final : public Heap { // NOLINT(cppcoreguidelines-virtual-class-destructor): never destroyed
public:
    HostHeap() : Heap(usableMemoryBytes() / 8) {}

private:
    /// Huge pages would put element i of every buffer in the same cache set, so each starts at one of several offsets.
    /// They are whole pages, as programs may hand mapped buffers to calls that want that.
    static constexpr std::size_t staggerStep = 3 * smallPage;
    static constexpr std::size_t staggerCount = 8;

    static std::size_t mappedBytes(std::size_t bytes) { return roundUp(bytes + staggerCount * staggerStep, 65536); }

    /// The system would promise more than it has, and kill the process when that is touched.
    Address acquire(std::size_t bytes) override {
        const Address address = held_.fetch_add(bytes) + bytes <= usableMemoryBytes() ? map(bytes) : 0;
        if (address == 0)
            held_ -= bytes;
        return address;
    }

    Address map(std::size_t bytes) {
        // The slack forgives kernels that overrun a buffer by a few elements, which GPUs let them get away with.
        if (bytes < hugePage)
            return addressOf(std::aligned_alloc(baseAlignment, roundUp(bytes, baseAlignment) + baseAlignment));
        const std::size_t length = mappedBytes(bytes);
        void* mapping = mmap(nullptr, length + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapping == MAP_FAILED)
            return 0;
        const Address start = roundUp(addressOf(mapping), hugePage);
        const std::size_t before = start - addressOf(mapping);
        if (before != 0)
            munmap(mapping, before);
        munmap(pointerTo(start + length), hugePage - before);
        madvise(pointerTo(start), length, MADV_HUGEPAGE);
        return start + mappings_++ % staggerCount * staggerStep;
    }

    void release(Address address, std::size_t bytes) noexcept override {
        held_ -= bytes;
        if (bytes < hugePage)
            std::free(pointerTo(address));
        else
            munmap(pointerTo(address / hugePage * hugePage), mappedBytes(bytes));
    }

    std::atomic<std::size_t> held_ = 0;
    std::atomic<std::size_t> mappings_ = 0;
};

/// Writes a run of whole cache lines. The source repeats with `period`, a power of two, or zero for none.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void copyLines(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t period) {
    for (std::size_t offset = 0; offset < bytes; offset += cacheLine)
        std::memcpy(to + offset, from + (offset & (period - 1)), cacheLine);
}

/// The same, but past the caches, where the machine can.
void streamLines(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t period) {
    for (std::size_t offset = 0; offset < bytes; offset += cacheLine) {
        const std::byte* line = from + (offset & (period - 1));
        // The processor's own prefetcher stops at each small page's end, and the application's memory has such pages.
        if (period == 0)
            __builtin_prefetch(pointerTo(addressOf(line) + smallPage), 0, 2);
#ifdef __x86_64__
        for (std::size_t part = 0; part < cacheLine; part += sizeof(__m128i))
            _mm_stream_si128(reinterpret_cast<__m128i*>(to + offset + part),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(line + part)));
#else
        std::memcpy(to + offset, line, cacheLine);
#endif
    }
}

void endStreaming() {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/// How a run of bytes falls into a partial cache line, whole ones, and another partial one.
struct Lines {
    Lines(const std::byte* start, std::size_t bytes)
        : head(std::min(-addressOf(start) % cacheLine, bytes)), body((bytes - head) / cacheLine * cacheLine),
          tail(bytes - head - body) {}

    std::size_t head;
    std::size_t body;
    std::size_t tail;
};

std::byte* rowAt(const Layout& layout, std::size_t row, std::size_t slice) {
    return pointerTo(layout.address + row * layout.rowPitch + slice * layout.slicePitch);
}

/// Calls `run(row, slice, offset, bytes)` on runs that cover the box, from several threads if it is large.
template <typename Run>
void forEachRun(const Extent& extent, unsigned threads, Run run) {
    constexpr std::size_t unitBytes = std::size_t{64} << 10;
    const std::size_t volume = extent.volume();
    if (volume == 0)
        return;
    if (volume == extent.bytes && volume <= unitBytes)
        return run(0, 0, 0, volume);
    parallelFor(divideUp(volume, unitBytes), threads, [&](std::uint64_t begin, std::uint64_t end) {
        std::size_t left = std::min(end * unitBytes, volume) - begin * unitBytes;
        std::size_t offset = begin * unitBytes % extent.bytes;
        std::size_t row = begin * unitBytes / extent.bytes % extent.rows;
        std::size_t slice = begin * unitBytes / extent.bytes / extent.rows;
        while (left != 0) {
            const std::size_t bytes = std::min(extent.bytes - offset, left);
            run(row, slice, std::exchange(offset, 0), bytes);
            left -= bytes;
            if (++row == extent.rows) {
                row = 0;
                ++slice;
            }
        }
        endStreaming();
    });
}

/// Whether an operation that touches `bytes` would only flush the caches if it wrote through them.
bool outgrowsCache(const Extent& extent, std::size_t bytes) {
    return extent.bytes >= 16 * cacheLine && bytes >= (std::size_t{1} << 20) && bytes >= lastCacheBytes();
}

} // namespace

Heap& hostHeap() {
    static auto* const heap = new HostHeap;
    return *heap;
}

void copyOnHost(const Copy& copy, unsigned threads) {
    // Programs read a CL_MEM_USE_HOST_PTR buffer into its own memory to bring that up to date.
    if (copy.to == copy.from)
        return;
    const bool streaming = outgrowsCache(copy.extent, 2 * copy.extent.volume());
    forEachRun(copy.extent, threads, [&](std::size_t row, std::size_t slice, std::size_t offset, std::size_t bytes) {
        std::byte* to = rowAt(copy.to, row, slice) + offset;
        const std::byte* from = rowAt(copy.from, row, slice) + offset;
        // The C library copies runs of a few KiB and more with a string instruction, which some processors do eight
        // times slower when the two sides are not aligned alike. A buffer and malloc's memory seldom are.
        const bool skewed = (addressOf(to) - addressOf(from)) % cacheLine != 0;
        if (!streaming && (!skewed || bytes < 16 * cacheLine)) {
            std::memmove(to, from, bytes);
            return;
        }
        const auto [head, body, tail] = Lines(to, bytes);
        std::memcpy(to, from, head);
        (streaming ? streamLines : copyLines)(to + head, from + head, body, 0);
        std::memcpy(to + head + body, from + head + body, tail);
    });
}

void fillOnHost(const Fill& fill, unsigned threads) {
    // Every pattern's size divides the period, so from any phase a whole period of it can be read here.
    constexpr std::size_t period = 128;
    std::array<std::byte, 2 * period> repeated;
    std::ranges::copy(fill.pattern, repeated.begin());
    for (std::size_t filled = fill.pattern.size(); filled < repeated.size(); filled *= 2)
        std::memcpy(repeated.data() + filled, repeated.data(), filled);

    const bool streaming = outgrowsCache(fill.extent, fill.extent.volume());
    forEachRun(fill.extent, threads, [&](std::size_t row, std::size_t slice, std::size_t offset, std::size_t bytes) {
        std::byte* to = rowAt(fill.to, row, slice) + offset;
        const auto from = [&](std::size_t done) { return repeated.data() + (offset + done) % period; };
        const auto [head, body, tail] = Lines(to, bytes);
        std::memcpy(to, from(0), head);
        (streaming ? streamLines : copyLines)(to + head, from(head), body, period);
        std::memcpy(to + head + body, from(head + body), tail);
    });
}

} // namespace weft::core
