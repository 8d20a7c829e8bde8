// Work-items that wait for each other. The specification promises them nothing, but real programs rely on them.
// Every wait gives up in the end, so that a deadlock is a failed test rather than a hung device.

#include "harness/test.hpp"

namespace conformance {
namespace {

constexpr size_t groups = 40;
constexpr size_t groupSize = 32;
constexpr size_t allItems = groups * groupSize;

/// state[0] is a lock, state[1] what it protects, and state[2] says that someone gave up.
void checkLock(const std::string& body, size_t entries) {
    const auto state = device().buffer<int>(3);
    device()
        .kernel(R"(
        bool patient(volatile global int* state, int* tries) {
            if (++*tries > 1 << 26) state[2] = 1;
            return state[2] == 0;
        }
        void leave(volatile global int* state) {
            state[1] += 1;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(state, 0);
        }
        kernel void test(volatile global int* state) {
            int tries = 0;
        )" + body +
                "}")
        .run({.global = {allItems}, .local = {groupSize}}, state);
    EXPECT_THAT(state.read(), testing::ElementsAre(0, entries, 0));
}

TEST(Waiting, ASpinLockForEachGroup) {
    REQUIRE_WEFT();
    checkLock(R"(
        if (get_local_id(0) == 0)
            while (atomic_cmpxchg(state, 0, 1) != 0 && patient(state, &tries)) {}
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) leave(state);)",
              groups);
}

TEST(Waiting, ASpinLockForEachWorkItem) {
    REQUIRE_WEFT();
    checkLock("while (atomic_cmpxchg(state, 0, 1) != 0 && patient(state, &tries)) {} leave(state);", allItems);
}

TEST(Waiting, ALockReleasedInsideItsLoop) {
    REQUIRE_WEFT();
    checkLock(R"(
        for (bool done = false; !done && patient(state, &tries);)
            if (atomic_xchg(state, 1) == 0) { leave(state); done = true; })",
              allItems);
}

TEST(Waiting, AScanThatLooksBackAtEarlierGroups) {
    REQUIRE_WEFT();
    for (const std::string place : {"get_group_id(0)", "atomic_inc(tickets)"}) {
        const auto in = rng().values(allItems, 1, 100);
        const auto out = device().buffer<int>(allItems);
        device()
            .kernel(R"(
            kernel void scan(global int* out, global const int* in, volatile global int* totals, global int* tickets) {
                local int group, before, values[32];
                int lid = get_local_id(0), sum = 0;
                if (lid == 0) group = PLACE;
                barrier(CLK_LOCAL_MEM_FENCE);
                values[lid] = in[group * 32 + lid];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int k = 0; k <= lid; ++k) sum += values[k];
                if (lid == 31) {
                    int seen = 0;
                    for (int tries = 0; group > 0 && seen == 0 && tries < 1 << 28; ++tries) seen = totals[group - 1];
                    atomic_xchg(&totals[group], seen + sum);
                    before = seen;
                }
                barrier(CLK_LOCAL_MEM_FENCE);
                out[group * 32 + lid] = before + sum;
            })",
                    "-D PLACE=" + place)
            .run({.global = {allItems}, .local = {groupSize}}, out, device().buffer(in), device().buffer<int>(groups),
                 device().buffer<int>(1));
        std::vector<int> expected(allItems);
        std::inclusive_scan(in.begin(), in.end(), expected.begin());
        EXPECT_TRUE(same(out.read(), expected)) << place;
    }
}

} // namespace
} // namespace conformance
