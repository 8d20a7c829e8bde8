// Random command graphs from many threads, against a model that does one command at a time.

#include "runtime/helpers.hpp"

#include <deque>
#include <mutex>

namespace conformance {
namespace {

constexpr int threadCount = 6;
constexpr int stepsPerThread = 1500;
constexpr const char* source = R"(
    kernel void blend(global uint* to, global const uint* from, uint k) {
        size_t i = get_global_id(0);
        to[i] = to[i] * 31 + from[i] + k;
    })";

/// A buffer, what it holds once all commands so far are done, and the commands that a new one must follow.
struct Cell {
    std::mutex mutex;
    Memory buffer;
    std::vector<cl_uint> model;
    Event lastWrite;
    std::vector<Event> reads;
};

/// What all the threads share.
struct World {
    World() {
        const cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        queues = {newQueue(), newQueue(CL_QUEUE_PROFILING_ENABLE), newQueue(outOfOrder), newQueue(outOfOrder)};
        // The largest are shared among the pool's workers.
        for (const size_t words : {1, 64, 64, 300, 300, 1000, 20'000, 20'000}) {
            Cell& cell = cells.emplace_back();
            cell.model.resize(words);
            cell.buffer = newBuffer(words * sizeof(cl_uint), CL_MEM_COPY_HOST_PTR, cell.model.data());
            cell.lastWrite = marker(queues[0]);
        }
    }

    std::vector<Queue> queues;
    std::deque<Cell> cells;
    std::atomic<int> callbacksDue = 0;
};

/// One command on a cell that it changes and another that it reads.
struct Step {
    cl_command_queue queue;
    Cell& to;
    Cell& from;
    size_t words;
    cl_uint value;
    WaitList after;
    /// Stays as it is if the command is to fail.
    std::vector<cl_uint>& model;
};

class Actor {
public:
    Actor(World& world, uint64_t seed) : world_(world), random_(seed), kernel_(device().kernel(source)) {}

    void run() {
        for (int step = 0; step < stepsPerThread; ++step) {
            act();
            if (random_.chance(0.004))
                kernel_ = device().kernel(source);
            if (random_.chance(0.01))
                check(clFinish(random_.pick(world_.queues)));
            if (random_.chance(0.01))
                check(clEnqueueBarrierWithWaitList(random_.pick(world_.queues), 0, nullptr, nullptr));
            if (pending_.size() > 20)
                settle();
        }
        settle();
    }

private:
    /// A command whose outcome is yet to be compared with the model's.
    struct Pending {
        Event event;
        cl_int status = CL_COMPLETE;
        std::vector<cl_uint> host = {};
        std::vector<cl_uint> expected = {};
    };

    void act() {
        const size_t count = world_.cells.size();
        const auto first = random_.between<size_t>(0, count - 1);
        Cell& to = world_.cells[first];
        Cell& from = world_.cells[(first + random_.between<size_t>(1, count - 1)) % count];
        const Queue queue = random_.chance(0.02) ? newQueue() : random_.pick(world_.queues);
        const Event gate = random_.chance(0.15) ? userEvent() : Event();
        const bool doomed = gate && random_.chance(0.3);
        Pending& pending = pending_.emplace_back();
        {
            const std::scoped_lock lock(to.mutex, from.mutex);
            std::vector<Event> after = to.reads;
            after.insert(after.end(), {to.lastWrite, from.lastWrite});
            // A failure must also pass through a command in another queue.
            if (gate)
                after.push_back(random_.chance(0.5) ? gate : marker(random_.pick(world_.queues), {gate}));
            std::vector<cl_uint> unused = doomed ? to.model : std::vector<cl_uint>();
            const auto words = random_.between<size_t>(1, std::min(to.model.size(), from.model.size()));
            const Step step{
                queue, to, from, words, static_cast<cl_uint>(random_.bits()), after, doomed ? unused : to.model};
            (this->*random_.pick({&Actor::blend, &Actor::blend, &Actor::copy, &Actor::fill, &Actor::write, &Actor::read,
                                  doomed ? &Actor::blend : &Actor::replace}))(step, pending);
            if (doomed) {
                pending.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            } else {
                to.lastWrite = pending.event;
                to.reads.clear();
                from.reads.push_back(pending.event);
            }
        }
        if (random_.chance(0.2))
            watch(pending.event);
        check(clFlush(queue));
        if (gate)
            check(clSetUserEventStatus(gate, doomed ? CL_INVALID_VALUE : CL_COMPLETE));
    }

    void blend(const Step& step, Pending& pending) {
        const Memory view = random_.chance(0.2) ? subBuffer(step.to.buffer, 0, bytes(step)) : step.to.buffer;
        kernel_.setArguments(view, step.from.buffer, step.value);
        check(clEnqueueNDRangeKernel(step.queue, kernel_, 1, nullptr, &step.words, nullptr, step.after.size(),
                                     step.after.data(), pending.event.out()));
        for (size_t i = 0; i < step.words; ++i)
            step.model[i] = step.model[i] * 31 + step.from.model[i] + step.value;
    }

    void copy(const Step& step, Pending& pending) {
        const auto at = random_.between<size_t>(0, step.model.size() - step.words);
        check(clEnqueueCopyBuffer(step.queue, step.from.buffer, step.to.buffer, 0, at * sizeof(cl_uint), bytes(step),
                                  step.after.size(), step.after.data(), pending.event.out()));
        std::copy_n(step.from.model.begin(), step.words, step.model.begin() + at);
    }

    void fill(const Step& step, Pending& pending) {
        const auto at = random_.between<size_t>(0, step.model.size() - step.words);
        check(clEnqueueFillBuffer(step.queue, step.to.buffer, &step.value, sizeof step.value, at * sizeof(cl_uint),
                                  bytes(step), step.after.size(), step.after.data(), pending.event.out()));
        std::fill_n(step.model.begin() + at, step.words, step.value);
    }

    void write(const Step& step, Pending& pending) {
        pending.host = pending.expected = random_.values<cl_uint>(step.words);
        check(clEnqueueWriteBuffer(step.queue, step.to.buffer, CL_FALSE, 0, bytes(step), pending.host.data(),
                                   step.after.size(), step.after.data(), pending.event.out()));
        std::ranges::copy(pending.host, step.model.begin());
    }

    void read(const Step& step, Pending& pending) {
        const auto at = random_.between<size_t>(0, step.model.size() - step.words);
        pending.host.resize(step.words);
        pending.expected.assign(step.model.begin() + at, step.model.begin() + at + step.words);
        check(clEnqueueReadBuffer(step.queue, step.to.buffer, CL_FALSE, at * sizeof(cl_uint), bytes(step),
                                  pending.host.data(), step.after.size(), step.after.data(), pending.event.out()));
    }

    /// Moves the cell to a new buffer, and releases the old one while commands still use it.
    void replace(const Step& step, Pending& pending) {
        const size_t whole = step.model.size() * sizeof(cl_uint);
        const Memory old = std::exchange(step.to.buffer, newBuffer(whole, random_.pick({0, CL_MEM_ALLOC_HOST_PTR})));
        check(clEnqueueCopyBuffer(step.queue, old, step.to.buffer, 0, 0, whole, step.after.size(), step.after.data(),
                                  pending.event.out()));
    }

    static size_t bytes(const Step& step) { return step.words * sizeof(cl_uint); }

    void watch(cl_event event) {
        ++world_.callbacksDue;
        check(clSetEventCallback(
            event, CL_COMPLETE, [](cl_event, cl_int, void* due) { --*static_cast<std::atomic<int>*>(due); },
            &world_.callbacksDue));
    }

    void settle() {
        for (const Pending& pending : std::exchange(pending_, {})) {
            EXPECT_STATUS(clWaitForEvents(1, pending.event.address()), pending.status);
            EXPECT_STATUS(executionStatus(pending.event), pending.status);
            EXPECT_TRUE(pending.status != CL_COMPLETE || same(pending.host, pending.expected));
        }
    }

    World& world_;
    Random random_;
    Kernel kernel_;
    std::deque<Pending> pending_;
};

TEST(Stress, RandomGraphsOnSharedBuffersMatchASequentialModel) {
    // The specification lets a driver give up the context after a command has failed.
    REQUIRE_WEFT();
    World world;
    {
        std::vector<std::jthread> threads(threadCount);
        for (std::jthread& thread : threads)
            thread = std::jthread([&world, seed = rng().bits()] { Actor(world, seed).run(); });
    }
    for (const Cell& cell : world.cells)
        EXPECT_TRUE(same(Buffer<cl_uint>(device().queue(), cell.buffer, cell.model.size()).read(), cell.model));
    EXPECT_TRUE(eventually([&] { return world.callbacksDue == 0; }));
}

} // namespace
} // namespace conformance
