#include "core/parallel.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace weft::core {
namespace {

TEST(Parallel, SeveralLeadersEachDoEveryUnitOnce) {
    const auto lead = [] {
        for (unsigned round = 0; round < 120; ++round) {
            std::vector<std::atomic<int>> visits(round * round % 1009 + 1);
            const auto visit = [&](std::uint64_t begin, std::uint64_t end) {
                for (std::uint64_t unit = begin; unit < end; ++unit)
                    ++visits[unit];
                if (round % 10 == 0)
                    std::this_thread::yield();
            };
            if (round % 4 == 0)
                parallelForInOrder(visits.size(), round % 40 + 1, visit);
            else
                parallelFor(visits.size(), round % 40 + 1, visit);
            ASSERT_TRUE(std::ranges::all_of(visits, [](const auto& count) { return count == 1; })) << round;
        }
    };
    const std::jthread leaders[] = {std::jthread(lead), std::jthread(lead), std::jthread(lead)};
}

TEST(Parallel, SleepingWorkersAllJoinLongWork) {
    for (int round = 0; round < 3; ++round) {
        std::latch everyone(7);
        std::atomic<int> arrived = 0;
        parallelFor(7, 7, [&](std::uint64_t, std::uint64_t) {
            everyone.arrive_and_wait();
            ++arrived;
        });
        EXPECT_EQ(arrived, 7);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

TEST(Parallel, NoMoreThreadsTakePartThanAllowed) {
    std::atomic<int> inside = 0;
    parallelFor(100, 3, [&](std::uint64_t, std::uint64_t) {
        EXPECT_LE(++inside, 3);
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        --inside;
    });
}

TEST(Parallel, OrderedUnitsMayWaitForEarlierOnes) {
    std::atomic<std::uint64_t> done = 0;
    parallelForInOrder(60, 4, [&](std::uint64_t unit, std::uint64_t end) {
        while (done != unit)
            std::this_thread::yield();
        done = end;
    });
    EXPECT_EQ(done, 60U);
}

TEST(Parallel, ExceptionReachesTheCaller) {
    const auto failAtTheEnd = [](std::uint64_t, std::uint64_t end) {
        if (end == 1000)
            throw std::runtime_error("the last unit");
    };
    EXPECT_THROW(parallelFor(1000, 4, failAtTheEnd), std::runtime_error);
}

} // namespace
} // namespace weft::core
