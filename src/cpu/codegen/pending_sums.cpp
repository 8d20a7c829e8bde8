#include "cpu/codegen/pending_sums.hpp"

#include <atomic>
#include <span>
#include <utility>

namespace weft::cpu {
namespace {

void apply(PendingSums& table, std::uint32_t index, std::uint64_t successor) {
    auto* target = reinterpret_cast<std::uint32_t*>(std::exchange(table.targets[index], successor));
    if (const std::uint32_t amount = std::exchange(table.amounts[index], 0))
        std::atomic_ref(*target).fetch_add(amount, std::memory_order_relaxed);
}

void claimEntry(PendingSums& table, std::uint64_t target) {
    const std::uint32_t index = PendingSums::indexOf(target);
    if (table.targets[index] == PendingSums::none)
        table.used[table.usedCount++] = index;
    apply(table, index, target);
}

} // namespace

PendingSums::PendingSums() : claim(claimEntry) {
    targets.fill(none);
}

void PendingSums::flush() {
    for (const std::uint32_t index : std::span(used).first(std::exchange(usedCount, 0)))
        apply(*this, index, none);
}

} // namespace weft::cpu
