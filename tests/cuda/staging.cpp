#include "cuda/staging.hpp"

#include "core/host_memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace weft::cuda {
namespace {

TEST(Staging, ThePiecesOfACopyFitAndMakeUpTheWhole) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
    for (int trial = 0; trial < 500; ++trial) {
        const core::Extent extent{1 + random() % 40, 1 + random() % 6, 1 + random() % 6};
        const auto layoutIn = [&](std::vector<std::uint8_t>& memory) {
            const std::size_t rowPitch = extent.bytes + random() % 5;
            const std::size_t slicePitch = rowPitch * extent.rows + random() % 5;
            memory.resize(slicePitch * extent.slices);
            return core::Layout{core::addressOf(memory.data()), rowPitch, slicePitch};
        };
        std::vector<std::uint8_t> source;
        std::vector<std::uint8_t> target;
        const core::Copy whole{core::Direction::HostToDevice, layoutIn(target), layoutIn(source), extent};
        std::ranges::generate(source, [&] { return 1 + random() % 255; });
        core::copyOnHost(whole, 1);
        const std::vector<std::uint8_t> expected = target;
        std::ranges::fill(target, 0);

        const std::size_t limit = 1 + random() % 500;
        std::size_t total = 0;
        for (const core::Copy& piece : cut(whole, limit)) {
            ASSERT_LE(piece.extent.volume(), limit);
            total += piece.extent.volume();
            core::copyOnHost(piece, 1);
        }
        ASSERT_EQ(total, extent.volume());
        ASSERT_EQ(target, expected);
    }
}

} // namespace
} // namespace weft::cuda
