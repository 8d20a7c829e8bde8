#include "cpu/codegen/pending_sums.hpp"

#include <atomic>
#include <bit>
#include <span>
#include <utility>

namespace weft::cpu {

void PendingSums::flush() {
    for (const std::uint32_t index : std::span(used).first(std::exchange(usedCount, 0))) {
        auto* line = reinterpret_cast<std::uint32_t*>(std::exchange(tags[index], 0) - (lineBytes - 1));
        auto& words = amounts[index];
        // A branch on each word would be mispredicted.
        unsigned pending = 0;
        for (unsigned word = 0; word < words.size(); ++word)
            pending |= words[word] != 0 ? 1U << word : 0;
        for (; pending != 0; pending &= pending - 1) {
            const int word = std::countr_zero(pending);
            std::atomic_ref(line[word]).fetch_add(std::exchange(words[word], 0), std::memory_order_relaxed);
        }
    }
}

} // namespace weft::cpu
