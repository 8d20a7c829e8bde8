// Core moves memory between the CPU and two devices that have their own: when it is needed, and only then.
#include "core/memory_actions.hpp"
#include "core/queue.hpp"
#include "cpu/device.hpp"
#include "mock_device.hpp"
#include "support/error.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace weft::cuda {
namespace {

using namespace core;
using Bytes = std::vector<std::byte>;

constexpr std::size_t bufferBytes = 4096;
constexpr std::size_t smallMemoryBytes = 1 << 20;

enum Side : std::uint8_t { First, Second, Cpu };

class Movement : public testing::Test {
protected:
    Movement() {
        for (const Ref<Device>& device : context->devices())
            queues.push_back(make<Queue>(*context, *device, 0, std::vector<cl_queue_properties>()));
    }

    Ref<Memory> buffer(std::size_t bytes = bufferBytes) {
        return make<Memory>(*context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, bytes, nullptr);
    }

    static Ref<Memory> part(const Ref<Memory>& whole, std::size_t offset, std::size_t bytes) {
        return make<Memory>(*whole, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, offset, bytes);
    }

    /// Each command waits for the one before, on whichever side that was.
    template <typename ActionType, typename... Arguments>
    void submit(Side side, const Arguments&... arguments) {
        Queue& queue = *queues[side];
        const Ref<Command> command =
            make<CommandWith<ActionType>>(queue, CL_COMMAND_MARKER, true, queue.device(), arguments...);
        const std::array<Event*, 1> before = {last.get()};
        queue.enqueue(command, std::span(before).first(last ? 1 : 0), false);
        last = command;
    }

    void fill(Side side, const Ref<Memory>& memory, std::uint8_t value) {
        submit<FillAction>(side, Place{memory.get(), {}}, Extent{memory->bytes()}, std::as_bytes(std::span(&value, 1)));
    }

    void copy(Side side, const Ref<Memory>& to, const Ref<Memory>& from) {
        submit<CopyAction>(side, Place{to.get(), {}}, Place{from.get(), {}}, Extent{from->bytes()});
    }

    Bytes read(Side side, const Ref<Memory>& memory) {
        Bytes bytes(memory->bytes());
        submit<CopyAction>(side, Place{nullptr, {addressOf(bytes.data())}}, Place{memory.get(), {}},
                           Extent{bytes.size()});
        EXPECT_EQ(last->wait(), CL_COMPLETE);
        return bytes;
    }

    /// The bytes that the two devices have received and sent since the last call.
    using Traffic = std::array<std::size_t, 4>;
    Traffic traffic() {
        last->wait();
        return {first.bytesReceived.exchange(0), first.bytesSent.exchange(0), second.bytesReceived.exchange(0),
                second.bytesSent.exchange(0)};
    }

    MockDevice& first = MockDevice::create();
    MockDevice& second = MockDevice::create(smallMemoryBytes);
    Ref<Context> context = make<Context>(std::vector<Ref<Device>>{&first, &second, cpu::family.devices().front()},
                                         std::vector<cl_context_properties>(), nullptr, nullptr);
    std::vector<Ref<Queue>> queues;
    Ref<Event> last;
};

TEST_F(Movement, NothingMovesWhileOneDeviceWorks) {
    const auto a = buffer();
    const auto b = buffer();
    fill(First, a, 1);
    copy(First, b, a);
    copy(First, a, b);
    EXPECT_EQ(traffic(), Traffic{});
    EXPECT_EQ(read(First, a), Bytes(bufferBytes, std::byte{1}));
}

TEST_F(Movement, WhatIsOnlyReadMovesOnceToEachDevice) {
    const auto source = buffer();
    fill(Cpu, source, 7);
    for (const Side side : {First, Second, Cpu, First, Second})
        copy(side, buffer(), source);
    EXPECT_EQ(traffic(), (Traffic{bufferBytes, 0, bufferBytes, 0}));
}

TEST_F(Movement, WhatIsOverwrittenDoesNotMove) {
    const auto memory = buffer();
    for (const Side side : {First, Cpu, Second})
        fill(side, memory, side);
    EXPECT_EQ(traffic(), Traffic{});
    EXPECT_EQ(read(Cpu, memory), Bytes(bufferBytes, std::byte{Second}));
    EXPECT_EQ(traffic(), (Traffic{0, 0, 0, bufferBytes}));
}

TEST_F(Movement, SmallFirstContentsTravelWithTheirFirstCommand) {
    context = make<Context>(std::vector<Ref<Device>>{&first}, std::vector<cl_context_properties>(), nullptr, nullptr);
    queues = {make<Queue>(*context, first, 0, std::vector<cl_queue_properties>())};
    for (const auto [bytes, exposed, sentAtOnce] :
         {std::tuple{bufferBytes, false, false}, {bufferBytes, true, true}, {Copy::inlineBytes + 1, false, true}}) {
        const Bytes contents(bytes, std::byte{3});
        const auto source = buffer(bytes);
        if (exposed)
            source->exposeAddresses();
        source->initialize({}, {addressOf(contents.data())}, {bytes});
        EXPECT_EQ(first.bytesReceived, sentAtOnce ? bytes : 0);
        const auto target = buffer(bytes);
        copy(First, target, source);
        EXPECT_EQ(read(First, target), contents);
        EXPECT_EQ(traffic(), (Traffic{bytes, bytes, 0, 0}));
    }
}

TEST_F(Movement, OnlyTheStalePartOfABufferMoves) {
    const auto memory = buffer();
    fill(First, memory, 1);
    fill(Second, part(memory, 1024, 256), 2);
    copy(First, buffer(), memory);
    EXPECT_EQ(traffic(), (Traffic{256, 0, 0, 256}));
}

TEST_F(Movement, AnyMixOfCommandsGivesWhatOneMemoryWould) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
    const std::array buffers = {buffer(), buffer()};
    std::array<Bytes, 2> expected = {Bytes(bufferBytes), Bytes(bufferBytes)};
    fill(First, buffers[0], 0);
    fill(Cpu, buffers[1], 0);
    for (int step = 0; step < 2000; ++step) {
        const auto side = static_cast<Side>(random() % 3);
        const std::size_t which = random() % 2;
        const std::size_t bytes = 1 + random() % (bufferBytes / 2);
        const std::size_t to = random() % (bufferBytes - bytes);
        const std::size_t from = random() % (bufferBytes - bytes);
        const auto target = part(buffers[which], to, bytes);
        if (random() % 2 == 0) {
            fill(side, target, step);
            std::fill_n(&expected[which][to], bytes, static_cast<std::byte>(step));
        } else {
            copy(side, target, part(buffers[1 - which], from, bytes));
            std::copy_n(&expected[1 - which][from], bytes, &expected[which][to]);
        }
        if (random() % 20 == 0)
            ASSERT_EQ(read(static_cast<Side>(random() % 3), buffers[which]), expected[which]) << step;
    }
    last->wait();
}

TEST_F(Movement, AFullDeviceGivesBackItsPoolAndThenRefuses) {
    const auto kept = buffer();
    fill(Second, kept, 9);
    fill(Second, buffer(smallMemoryBytes / 2), 1);
    last->wait();
    const auto large = buffer(smallMemoryBytes * 3 / 4);
    fill(Second, large, 2);
    try {
        fill(Second, buffer(smallMemoryBytes / 2), 3);
        ADD_FAILURE() << "there was no room for that";
    } catch (const Error& error) {
        EXPECT_EQ(error.code(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    EXPECT_EQ(read(Cpu, kept), Bytes(bufferBytes, std::byte{9}));
}

TEST_F(Movement, AFaultFailsItsCommandsAndSparesOtherDevices) {
    first.faulted = true;
    fill(First, buffer(), 1);
    EXPECT_EQ(last->wait(), CL_OUT_OF_RESOURCES);
    last = {};
    const auto memory = buffer();
    fill(Second, memory, 2);
    EXPECT_EQ(read(Cpu, memory), Bytes(bufferBytes, std::byte{2}));
}

} // namespace
} // namespace weft::cuda
