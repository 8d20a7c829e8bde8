// The driver stays within what its process may use, and gives back what it takes.

#include "runtime/helpers.hpp"
#include "runtime/process.hpp"

#include <filesystem>
#include <malloc.h>
#include <sched.h>

namespace conformance {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

class Resources : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_WEFT();
        REQUIRE_CPU();
    }

    /// Runs `round` a tenth of the times to warm up, and expects the rest to add nothing.
    template <typename Round>
    static void expectFlatMemory(int rounds, Round round) {
        const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
        for (int index = 0; index < rounds / 10; ++index)
            round(index);
        const size_t allocatedBefore = allocated();
        const MemoryUse before;
        for (int index = rounds / 10; index < rounds; ++index)
            round(index);
        EXPECT_LT(allocated(), allocatedBefore + mebibyte / 4);
        EXPECT_LT(MemoryUse().resident, before.resident + 8 * mebibyte);
    }

    static void buildLaunchRelease(const std::string& source) {
        const auto out = device().buffer<int>(4);
        device().kernel(source).run({.global = {4}}, out);
        ASSERT_EQ(out.read()[3], 1);
    }

    /// The status of making a buffer and writing to it, since either may be what fails.
    static cl_int allocate(size_t bytes, std::vector<Memory>& kept) {
        cl_int status = CL_SUCCESS;
        const Memory& buffer = kept.emplace_back(clCreateBuffer(device().context(), 0, bytes, nullptr, &status));
        return status != CL_SUCCESS
                   ? status
                   : clEnqueueWriteBuffer(device().queue(), buffer, CL_TRUE, 0, 4, &status, 0, nullptr, nullptr);
    }
};

TEST_F(Resources, ThreadsStayWithinTheAffinityMask) {
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    EXPECT_LE(device().info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), CPU_COUNT(&allowed));
    const auto buffer = device().buffer<int>(1 << 22);
    device().kernel(incrementSource).run({.global = {buffer.size()}}, buffer);
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        cpu_set_t mask = allowed;
        sched_getaffinity(std::stoi(task.path().filename()), sizeof mask, &mask);
        CPU_OR(&mask, &mask, &allowed);
        EXPECT_TRUE(CPU_EQUAL(&mask, &allowed));
    }
}

TEST_F(Resources, BuffersTogetherCannotExceedTheDevicesMemory) {
    const auto precious = device().buffer<int>(100, 7);
    const size_t third = device().info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 10 * 3;
    std::vector<Memory> kept;
    for (int count = 0; count < 3; ++count)
        ASSERT_SUCCESS(allocate(third, kept));
    EXPECT_STATUS(allocate(third, kept), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_EQ(clSVMAlloc(device().context(), 0, third, 0), nullptr);
    kept.clear();
    EXPECT_STATUS(allocate(third, kept), CL_SUCCESS);
    EXPECT_TRUE(same(precious.read(), std::vector<int>(100, 7)));
}

TEST_F(Resources, RunningOutOfAddressSpaceIsAnErrorAndLosesNothing) {
    const auto precious = device().buffer<int>(100, 7);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.run({.global = {100}}, precious);
    const auto survives = [&] {
        const Program program = device().program(fmt::format("kernel void k{}() {{}}", rng().bits() + getpid()));
        capMemory(200 * mebibyte);
        std::vector<Memory> kept;
        EXPECT_STATUS(allocate(400 * mebibyte, kept), CL_MEM_OBJECT_ALLOCATION_FAILURE);
        EXPECT_STATUS(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_OUT_OF_HOST_MEMORY);
        kernel.run({.global = {100}}, precious);
        EXPECT_TRUE(same(precious.read(), std::vector<int>(100, 9)));
        capMemory(2000 * mebibyte);
        EXPECT_STATUS(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
        return !HasFailure();
    };
    EXPECT_EQ(inChild(survives), 0);
}

TEST_F(Resources, TenThousandProgramsLeaveNothingBehind) {
    // More sources than a device keeps the code of, so that each program loads its own from the cache.
    expectFlatMemory(10'000, [](int index) {
        buildLaunchRelease(fmt::format("{} constant int kind[] = {{{}, {}}};", incrementSource, getpid(), index % 10));
    });
}

TEST_F(Resources, ProgramsThatMissTheCacheLeaveNothingBehind) {
    expectFlatMemory(200, [](int index) {
        buildLaunchRelease(fmt::format("{} constant int unique[] = {{{}, {}}};", incrementSource, getpid(), index));
        EXPECT_NE(clBuildProgram(device().program("mistake"), 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
    });
}

TEST_F(Resources, AMillionCommandsLeaveNothingBehind) {
    const auto buffer = device().buffer<int>(1);
    const Kernel kernel = device().kernel(incrementSource);
    kernel.setArguments(buffer);
    const std::array queues = {newQueue(CL_QUEUE_PROFILING_ENABLE), newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    // One unbroken chain: a finished command must not keep those before it alive.
    Event last = marker(queues[0]);
    expectFlatMemory(1'000'000, [&](int index) {
        last = launch(queues[index / 50 % 2], kernel, 1, {last});
        if (index % 100 == 99)
            check(clWaitForEvents(1, last.address()));
    });
    EXPECT_EQ(buffer.read()[0], 1'000'000);
}

} // namespace
} // namespace conformance
