#include "support/sleeper.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace weft {
namespace {

cpu_set_t affinity() {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

TEST(Sleeper, IsKeptOffItsWakersCpuOnlyUntilItRuns) {
    const cpu_set_t allowed = affinity();
    if (CPU_COUNT(&allowed) < 2)
        GTEST_SKIP() << "there is only one CPU";
    std::jthread([&] {
        Sleeper sleeper;
        std::jthread([&] {
            cpu_set_t beside;
            CPU_ZERO(&beside);
            CPU_SET(sleeper.lastCpu(), &beside);
            ASSERT_EQ(sched_setaffinity(0, sizeof beside, &beside), 0);
            sleeper.wake();
        }).join();
        EXPECT_NE(sched_getcpu(), sleeper.lastCpu());
        sleeper.sleep();
        const cpu_set_t after = affinity();
        EXPECT_TRUE(CPU_EQUAL(&after, &allowed));
    }).join();
}

} // namespace
} // namespace weft
