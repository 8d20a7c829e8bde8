// A device that works on its own keeps the order between its queues, and the host completes their commands in it.
#include "core/memory_actions.hpp"
#include "core/queue.hpp"
#include "mock_device.hpp"
#include "support/error.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace weft::cuda {
namespace {

using namespace core;

class Queues : public testing::Test {
protected:
    Queues() {
        for (Ref<Queue>& queue : queues)
            queue = make<Queue>(*context, device, 0, std::vector<cl_queue_properties>());
        // A queue is followed on the device from the second time on.
        for (unsigned turn = 0; turn < 3; ++turn) {
            submit<FillAction>(turn, cell(0), Extent{1}, std::span(&mark, 1));
            chain.back()->wait();
        }
        device.paused = true;
        chain.clear();
    }

    void TearDown() override { resume(); }

    void resume() {
        device.paused = false;
        device.paused.notify_all();
    }

    [[nodiscard]] Place cell(std::size_t index) const { return {cells.get(), {index}}; }

    /// The queues take turns, and each command waits for the one before.
    template <typename ActionType, typename... Arguments>
    void submit(unsigned turn, const Arguments&... arguments) {
        Queue& queue = *queues[turn % 2];
        const Ref<Command> command =
            make<CommandWith<ActionType>>(queue, CL_COMMAND_MARKER, true, device, arguments...);
        std::vector<Event*> before;
        if (!chain.empty())
            before.push_back(chain.back().get());
        queue.enqueue(command, before, false);
        chain.push_back(command);
    }

    /// Hands the mark from the first cell to the last.
    void relay() {
        for (unsigned turn = 0; turn < turns; ++turn)
            submit<CopyAction>(turn, cell(turn + 1), cell(turn), Extent{1});
    }

    static constexpr unsigned turns = 1000;
    static constexpr std::byte mark{42};

    MockDevice& device = MockDevice::create();
    Ref<Context> context =
        make<Context>(std::vector<Ref<Device>>{&device}, std::vector<cl_context_properties>(), nullptr, nullptr);
    Ref<Memory> cells = make<Memory>(*context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, turns + 1, nullptr);
    std::array<Ref<Queue>, 2> queues;
    std::vector<Ref<Command>> chain;
};

TEST_F(Queues, TheDeviceHasAllTheWorkBeforeAnyIsDone) {
    relay();
    EXPECT_EQ(device.fencesFollowed, turns - 1);
    EXPECT_EQ(chain[1]->poll(), CL_SUBMITTED);
    resume();
    EXPECT_EQ(chain.back()->wait(), CL_COMPLETE);
    EXPECT_EQ(*pointerTo(cells->address(&device) + turns), mark);
}

TEST_F(Queues, CommandsCompleteInOrderWhoeverWaits) {
    relay();
    const auto expectDone = [](cl_event, cl_int, void* earlier) { EXPECT_TRUE(static_cast<Event*>(earlier)->done()); };
    for (unsigned turn = 1; turn < turns; ++turn)
        chain[turn]->addCallback(CL_COMPLETE, expectDone, static_cast<Event*>(chain[turn - 1].get()));
    const std::jthread first([&] { queues[0]->finish(); });
    const std::jthread second([&] { queues[1]->finish(); });
    resume();
    while (chain.back()->poll() != CL_COMPLETE) {
    }
}

TEST_F(Queues, ACommandThatFailedIsNotFollowed) {
    struct Failing final : Action {
        explicit Failing(Device& /*device*/) {}
        void issue(Stream& /*stream*/) override { fail(CL_OUT_OF_RESOURCES, "as planned"); }
        [[nodiscard]] std::span<const Use> uses() const override { return {}; }
    };
    submit<Failing>(0);
    submit<CopyAction>(1, cell(1), cell(0), Extent{1});
    resume();
    EXPECT_EQ(chain.back()->wait(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Queues, AFaultFailsTheWholeChain) {
    relay();
    device.faulted = true;
    resume();
    EXPECT_EQ(chain.back()->wait(), CL_OUT_OF_RESOURCES);
    for (const Ref<Command>& command : chain)
        EXPECT_EQ(command->status(), CL_OUT_OF_RESOURCES);
}

} // namespace
} // namespace weft::cuda
