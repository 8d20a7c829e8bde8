// Barriers in the places where kernel compilers have gone wrong.

#include "harness/test.hpp"

namespace conformance {
namespace {

constexpr size_t groupCount = 3;

/// Runs `body` in groups of several sizes. It sees `shared`, `lid`, `size`, `group` and the arguments 0, 1 and 3, and
/// updates `value`, which starts as the global id. `model` does the same to the values of a whole group.
void checkGroups(const std::string& body, const std::function<void(std::vector<int>&, int group)>& model) {
    const Kernel kernel = device().kernel(R"(
        int neighbours(local int* shared, int value) {
            shared[get_local_id(0)] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            value = shared[(get_local_id(0) + 1) % get_local_size(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            return value;
        }
        kernel void test(global int* out, local int* shared, int zero, int one, int three) {
            int lid = get_local_id(0), size = get_local_size(0), group = get_group_id(0), value = get_global_id(0);
        )" + body + "\nout[get_global_id(0)] = value; }");
    for (const size_t size : {1, 7, 16, 50, 128}) {
        std::vector<int> expected;
        for (size_t group = 0; group < groupCount; ++group) {
            auto values = tabulate<int>(size, [&](size_t lid) { return (group * size) + lid; });
            model(values, static_cast<int>(group));
            expected.insert(expected.end(), values.begin(), values.end());
        }
        const auto out = device().buffer<int>(expected.size(), -1);
        kernel.run({.global = {expected.size()}, .local = {size}}, out, Local{size * sizeof(int)}, 0, 1, 3);
        EXPECT_TRUE(same(out.read(), expected)) << "groups of " << size;
    }
}

/// What calling neighbours() that often does.
void pass(std::vector<int>& values, int times = 1) {
    std::ranges::rotate(values, values.begin() + (times % std::ssize(values)));
}

TEST(Barriers, InAHelperThatIsCalledTwice) {
    checkGroups("value = neighbours(shared, neighbours(shared, value));", [](auto& values, int) { pass(values, 2); });
}

TEST(Barriers, UnderUniformConditions) {
    checkGroups(R"(
        if (group == one) value = neighbours(shared, value);
        else if (group > one) value = neighbours(shared, neighbours(shared, value));
        if (three > one) value = neighbours(shared, value);)",
                [](auto& values, int group) { pass(values, group + 1); });
}

TEST(Barriers, InNestedLoopsWithEarlyExits) {
    checkGroups(R"(
        for (int i = 0; i < three + group; ++i) {
            if (i == one) continue;
            for (int j = 0;; ++j) {
                value = neighbours(shared, value);
                if (j == i) break;
            }
        })",
                [](auto& values, int group) { pass(values, ((3 + group) * (4 + group) / 2) - 2); });
}

TEST(Barriers, NextToBlocksForOneWorkItem) {
    checkGroups(R"(
        if (lid == 0) shared[0] = 0;
        for (int i = 0; i < three; ++i) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid == size - 1) shared[0] += value;
            barrier(CLK_LOCAL_MEM_FENCE);
            value += shared[0];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid == 0) shared[0] ^= 1;
        })",
                [](auto& values, int) {
                    for (int i = 0, shared = 0; i < 3; ++i, shared ^= 1) {
                        shared += values.back();
                        for (int& value : values)
                            value += shared;
                    }
                });
}

TEST(Barriers, InABranchThatIsNeverTaken) {
    checkGroups(R"(
        if (lid % 2 == 0) {
            value += 100;
            if (zero) value = neighbours(shared, value);
        }
        for (int i = 0; i < zero * lid; ++i) barrier(CLK_LOCAL_MEM_FENCE);
        value = neighbours(shared, value);)",
                [](auto& values, int) {
                    for (size_t lid = 0; lid < values.size(); lid += 2)
                        values[lid] += 100;
                    pass(values);
                });
}

TEST(Barriers, ALaterOneDoesNotMakeABranchUniform) {
    checkGroups(R"(
        for (int i = 0; i < lid % 4; ++i) {
            value += 10;
            if (zero) barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lid & 1) value = -value;
        value = neighbours(shared, value);)",
                [](auto& values, int) {
                    for (int lid = 0; lid < std::ssize(values); ++lid)
                        values[lid] = (values[lid] + (lid % 4 * 10)) * (lid % 2 == 1 ? -1 : 1);
                    pass(values);
                });
}

TEST(Barriers, ALoadBeforeOneKeepsItsValue) {
    checkGroups(R"(
        shared[lid] = value;
        out[get_global_id(0)] = 2 * value;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        int first = shared[0], mirrored = shared[size - 1 - lid], in_global = out[group * size];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        shared[lid] = out[get_global_id(0)] = -1000;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        value = first + mirrored + in_global + shared[0];)",
                [](auto& values, int) {
                    const int first = values.front();
                    std::ranges::reverse(values);
                    for (int& value : values)
                        value += (3 * first) - 1000;
                });
}

TEST(Barriers, APrivateArrayAndAPointerIntoItSurviveOne) {
    checkGroups(R"(
        int array[5];
        for (int i = 0; i < 5; ++i) array[i] = value * i;
        int* chosen = array + (lid + one) % 5;
        value = neighbours(shared, 0);
        *chosen += 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += array[(lid + 1) % 5] + array[three];)",
                [](auto& values, int) {
                    for (int lid = 0; lid < std::ssize(values); ++lid)
                        values[lid] = (values[lid] * (((lid + 1) % 5) + 3)) + ((lid + 1) % 5 == 3 ? 2 : 1);
                });
}

TEST(Barriers, AnEndlessLoopOnAPathThatNoneTakes) {
    checkGroups(R"(
        if (value < zero) for (;;) {}
        if (zero) for (;;) barrier(CLK_LOCAL_MEM_FENCE);
        value = neighbours(shared, value);
        if (lid > size * one) for (;;) out[0] += 1;)",
                [](auto& values, int) { pass(values); });
}

TEST(Barriers, UnreachableCodeOnAPathThatNoneTakes) {
    checkGroups(R"(
        switch (lid & one) {
        case 0: value += 5; break;
        case 1: break;
        default: __builtin_unreachable();
        }
        value = neighbours(shared, value);
        if (value < zero) { out[0] = 7; __builtin_unreachable(); })",
                [](auto& values, int) {
                    for (size_t lid = 0; lid < values.size(); lid += 2)
                        values[lid] += 5;
                    pass(values);
                });
}

} // namespace
} // namespace conformance
