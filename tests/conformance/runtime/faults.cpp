// A kernel that goes wrong on the CPU fails its event, and nothing else.

#include "runtime/helpers.hpp"

#include <gmock/gmock.h>

#include <cfenv>
#include <csignal>
#include <unistd.h>

namespace conformance {
namespace {

constexpr const char* faultingKernel = R"(
    kernel void test(global int* out, long offset, int traps) {
        if (traps)
            __builtin_trap();
        out[offset + get_global_id(0)] = 5;
    })";

class Faults : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_WEFT();
        REQUIRE_CPU();
    }

    /// Returns what the driver printed.
    static std::string failedLaunch(const Kernel& kernel, size_t items) {
        testing::internal::CaptureStderr();
        Event event;
        kernel.enqueue({.global = {items}}, event.out());
        EXPECT_STATUS(clWaitForEvents(1, event.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        EXPECT_STATUS(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_OUT_OF_RESOURCES);
        EXPECT_STATUS(clFinish(device().queue()), CL_OUT_OF_RESOURCES);
        return testing::internal::GetCapturedStderr();
    }
};

TEST_F(Faults, NameTheKernelAndTheAddressAndLeaveTheDeviceWorking) {
    const Kernel kernel = device().kernel(faultingKernel);
    const auto out = device().buffer<int>(100);
    kernel.setArguments(Memory(), cl_long{4}, 0);
    EXPECT_THAT(failedLaunch(kernel, 1), testing::HasSubstr("the kernel test: it accessed the invalid address 0x10"));
    for (int round = 0; round < 3; ++round) {
        kernel.setArguments(out, cl_long{0}, 1);
        EXPECT_THAT(failedLaunch(kernel, 1 << 20), testing::HasSubstr("the kernel test: it trapped"));
    }
    kernel.run({.global = {100}}, out, cl_long{0}, 0);
    EXPECT_TRUE(same(out.read(), std::vector<int>(100, 5)));
}

// Tuned code gathers such sums, and applies them after the kernel.
TEST_F(Faults, IncludeASumThroughANullPointer) {
    const Kernel kernel = device().kernel("kernel void test(global int* total) { atomic_inc(total); }");
    kernel.setArguments(Memory());
    EXPECT_THAT(failedLaunch(kernel, 1000), testing::HasSubstr("it accessed the invalid address 0x0"));
    const auto total = device().buffer<int>(1, 0);
    kernel.run({.global = {1000}}, total);
    EXPECT_EQ(total.read().front(), 1000);
}

TEST_F(Faults, AreCaughtOnAThreadThatBlocksAllSignals) {
    const Kernel kernel = device().kernel(faultingKernel);
    kernel.setArguments(Memory(), cl_long{4}, 0);
    std::jthread([&] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        // Which thread runs a launch is a matter of chance.
        for (int round = 0; round < 20; ++round)
            EXPECT_THAT(failedLaunch(kernel, 1), testing::HasSubstr("invalid address"));
    }).join();
}

// Crash reporters, language runtimes and ThreadSanitizer wrap handlers so, and run them with the signal blocked.
TEST_F(Faults, AreCaughtAgainAndAgainThroughAHandlerThatPassesThemOn) {
    const Kernel kernel = device().kernel(faultingKernel);
    kernel.run({.global = {1}}, device().buffer<int>(1), cl_long{0}, 0);
    static struct sigaction earlier;
    struct sigaction later{};
    later.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
        earlier.sa_sigaction(signal, info, context);
    };
    later.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &later, &earlier);
    kernel.setArguments(Memory(), cl_long{4}, 0);
    for (int round = 0; round < 20; ++round)
        EXPECT_THAT(failedLaunch(kernel, 1), testing::HasSubstr("invalid address"));
    sigaction(SIGSEGV, &earlier, nullptr);
}

TEST_F(Faults, LeaveTheCallersRoundingMode) {
    const Kernel kernel = device().kernel(faultingKernel);
    kernel.setArguments(Memory(), cl_long{4}, 0);
    std::fesetround(FE_UPWARD);
    for (int round = 0; round < 20; ++round)
        failedLaunch(kernel, 1);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
}

void storeToNull() {
    int* volatile nowhere = nullptr;
    *nowhere = 1;
}

void launchOnce() {
    device().kernel(faultingKernel).run({.global = {1}}, device().buffer<int>(1), cl_long{0}, 0);
}

TEST_F(Faults, OfTheHostStillKillIt) {
    EXPECT_EXIT((launchOnce(), storeToNull()), testing::KilledBySignal(SIGSEGV), "");
    EXPECT_EXIT((launchOnce(), __builtin_debugtrap()), testing::KilledBySignal(SIGTRAP), "");
}

TEST_F(Faults, OfTheHostReachItsOwnHandler) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto install = [] { static_cast<void>(std::signal(SIGSEGV, [](int) { _exit(42); })); };
    EXPECT_EXIT((install(), launchOnce(), storeToNull()), testing::ExitedWithCode(42), "");
}

} // namespace
} // namespace conformance
