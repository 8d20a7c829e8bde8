#include "core/background.hpp"

#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::core {
namespace {

using namespace std::chrono_literals;

/// Starts a build that lasts until `end` is ready. The result is ready once the build has begun.
std::future<void> startBuild(const std::shared_future<void>& end) {
    const auto begun = std::make_shared<std::promise<void>>();
    std::future<void> result = begun->get_future();
    buildInBackground(Urgency::Soon, [begun, end] {
        begun->set_value();
        end.wait();
    });
    return result;
}

// The fork gives up waiting after five seconds.
TEST(Background, AChildForkedDuringALongBuildCanBuild) {
    std::promise<void> ending;
    const std::shared_future<void> end = ending.get_future();
    startBuild(end).wait();
    EXPECT_TRUE(buildHasCore());

    const pid_t child = fork();
    if (child == 0)
        _exit(!buildHasCore() && startBuild(end).wait_for(20s) == std::future_status::ready ? 0 : 1);
    ending.set_value();
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace weft::core
