#include "cpu/batch.hpp"

#include "cpu/stream.hpp"
#include "support/clock.hpp"

#include <atomic>
#include <vector>

namespace weft::cpu {
namespace {

/// In nanoseconds. No worker joins an operation that is over this soon.
constexpr std::uint64_t briefLimit = 1'000;
/// The operations are timed again after this many runs, in case an interruption spoilt their times.
constexpr unsigned runsPerTiming = 64;

class Batch final : public core::Batch {
public:
    explicit Batch(std::span<const core::Operation> operations)
        : operations_(operations.begin(), operations.end()), brief_(operations.size()) {}

    void issue(core::Stream& stream) override {
        if (runs_++ % runsPerTiming == 0)
            return issueTimed(stream);
        Stream alone(1);
        const std::uint64_t start = nanoseconds();
        for (std::size_t index = 0; index < operations_.size(); ++index)
            (brief_[index] ? alone : stream).issue(operations_[index]);
        // How long a kernel runs may depend on the data.
        if (nanoseconds() - start > 2 * usualTime_)
            runs_ = 0;
    }

private:
    void issueTimed(core::Stream& stream) {
        const std::uint64_t start = nanoseconds();
        std::uint64_t last = start;
        for (std::size_t index = 0; index < operations_.size(); ++index) {
            stream.issue(operations_[index]);
            const std::uint64_t before = std::exchange(last, nanoseconds());
            brief_[index].store(last - before < briefLimit, std::memory_order_relaxed);
        }
        usualTime_ = last - start;
    }

    const std::vector<core::Operation> operations_;
    std::vector<std::atomic<bool>> brief_;
    std::atomic<unsigned> runs_ = 0;
    std::atomic<std::uint64_t> usualTime_ = 0;
};

} // namespace

std::unique_ptr<core::Batch> makeBatch(std::span<const core::Operation> operations) {
    return std::make_unique<Batch>(operations);
}

} // namespace weft::cpu
