// The driver as a guest in its host's process.

#include "runtime/helpers.hpp"
#include "runtime/process.hpp"

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <pthread.h>
#include <unistd.h>

namespace conformance {
namespace {

namespace fs = std::filesystem;

TEST(HostProcess, ParentAndChildBothFinishWorkThatWasInFlightAtAFork) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    constexpr size_t count = 1 << 16;
    const auto buffer = device().buffer<int>(count);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.setArguments(buffer);
    const Queue other = newQueue();
    for (int round = 1; round <= 10; ++round) {
        for (int step = 0; step < 99; ++step)
            launch(other, kernel, count);
        launch(device().queue(), kernel, count, {marker(other)});
        const auto finished = [&] { return buffer.read() == std::vector(count, 100 * round); };
        EXPECT_EQ(inChild(finished), 0);
        EXPECT_TRUE(finished());
    }
}

TEST(HostProcess, ChildBuildsWhateverTheParentWasBuildingAtTheFork) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    const auto buildAndRun = [](const Device& on, cl_uint value) {
        const auto out = on.buffer<cl_uint>(1);
        on.kernel(fmt::format("kernel void k(global uint* a) {{ *a = {}u + {}; }}", value, getpid()))
            .run({.global = {1}}, out);
        return out.read()[0] == value + getpid();
    };
    ASSERT_TRUE(buildAndRun(device(), 0));
    const std::jthread builder([&](const std::stop_token& stop) {
        const Device own(device().id());
        for (cl_uint value = 0; !stop.stop_requested(); ++value)
            EXPECT_TRUE(buildAndRun(own, value));
    });
    for (int round = 0; round < 10; ++round)
        EXPECT_EQ(inChild([&] { return buildAndRun(device(), 1); }), 0);
}

TEST(HostProcess, ExitsWithKernelsAndBuildsInFlight) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    for (int round = 0; round < 8; ++round) {
        const auto startWork = [&] {
            // Heavy enough to be tuned in the background, and new to any cache.
            static const Kernel kernel = device().kernel(fmt::format(
                "kernel void k(global float* a) {{ size_t i = get_global_id(0); a[i] = sin(a[i]) + pow(a[i], {}.f); }}",
                getpid()));
            static const auto buffer = device().buffer<float>(1 << 18);
            kernel.run({.global = {buffer.size()}}, buffer);
            for (int step = 0; step < 1000; ++step)
                kernel.enqueue({.global = {buffer.size()}});
            std::this_thread::sleep_for(std::chrono::milliseconds(3 * round));
            return true;
        };
        EXPECT_EQ(inChild(startWork), 0);
    }
}

TEST(HostProcess, WorksFromAnExitHandlerThatWasRegisteredEarly) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    static const auto increment = [] {
        const auto out = device().buffer<int>(1);
        static int builds = 0;
        device()
            .kernel(fmt::format("{} constant int unique[] = {{{}, {}}};", incrementSource, getpid(), ++builds))
            .run({.global = {1}}, out);
        return out.read()[0] == 1;
    };
    EXPECT_EQ(inChild([] { return std::atexit([] { _exit(increment() ? 0 : 2); }) == 0 && increment(); }), 0);
}

TEST(HostProcess, KernelsIgnoreTheCallersStackAndRoundingMode) {
    REQUIRE_WEFT();
    const auto body = [](void*) -> void* {
        const auto values = device().buffer<float>({1.0F, 0x1p-30F, 7.0F});
        // A GPU reserves private memory for every thread that it can hold, whatever the launch.
        const bool onCpu = device().info<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
        std::fesetround(FE_UPWARD);
        device()
            .kernel(R"(
            kernel void k(global float* a) {
                float large[N];
                for (int i = 0; i < N; ++i)
                    large[i] = i;
                a[0] += a[1];
                a[2] = large[(int)a[2] * 1000];
            })",
                    onCpu ? "-DN=60000" : "-DN=7001")
            .run({.global = {1}}, values);
        EXPECT_EQ(std::fegetround(), FE_UPWARD);
        EXPECT_TRUE(same(values.read(), {1.0F, 0x1p-30F, 7000.0F}));
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

#ifdef __x86_64__
TEST(HostProcess, KernelsAndTheCallerKeepTheirOwnFloatingPointModes) {
    REQUIRE_WEFT();
    const auto values = device().buffer<float>({0x1p-140F, 0.0F, 0x1p127F});
    const std::string source = fmt::format(
        "kernel void k{}(global float* a) {{ a[0] += 0x1p-141f * 2; a[1] = 1 / a[1]; a[2] *= a[2]; }}", getpid());
    // Flush denormals, trap on every exception but inexact results, and have no flag raised.
    constexpr unsigned strict = 0x9040;
    const unsigned usual = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(strict);
    device().kernel(source).run({.global = {1}}, values);
    const unsigned after = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(usual);
    // The runtime's own arithmetic may be inexact.
    EXPECT_EQ(after & ~0x20U, strict);
    EXPECT_TRUE(same(values.read(), {0x1p-139F, INFINITY, INFINITY}));
}
#endif

TEST(HostProcess, SignalsAreLeftToTheHostsOwnThreads) {
    REQUIRE_WEFT();
    REQUIRE_CPU();
    const auto keepsItsSignal = [] {
        const auto buffer = device().buffer<int>(1 << 20);
        device().kernel(incrementSource).run({.global = {buffer.size()}}, buffer);
        // A thread of the driver's that took this signal would end the process.
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, SIGUSR1);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        kill(getpid(), SIGUSR1);
        int taken = 0;
        return sigwait(&signals, &taken) == 0 && taken == SIGUSR1;
    };
    EXPECT_EQ(inChild(keepsItsSignal), 0);
}

TEST(HostProcess, BuildsAreNeverStale) {
    REQUIRE_WEFT();
    const fs::path root = fs::temp_directory_path() / fmt::format("weft stale {}", getpid());
    fs::create_directories(root / "first");
    fs::create_directories(root / "second");
    const auto result = [&] {
        const auto out = device().buffer<int>(1);
        device()
            .kernel("#include <value.h>\nkernel void k(global int* a) { *a = VALUE; }",
                    fmt::format(R"(-I"{0}/first" -I"{0}/second")", root.string()))
            .run({.global = {1}}, out);
        return out.read()[0];
    };
    std::ofstream(root / "second/value.h") << "#define VALUE 1";
    EXPECT_EQ(result(), 1);
    EXPECT_EQ(result(), 1);
    std::ofstream(root / "second/value.h") << "#define VALUE 2";
    EXPECT_EQ(result(), 2);
    std::ofstream(root / "first/value.h") << "#define VALUE 3";
    EXPECT_EQ(result(), 3);
    fs::remove(root / "first/value.h");
    EXPECT_EQ(result(), 2);
    fs::remove_all(root);
}

} // namespace
} // namespace conformance
