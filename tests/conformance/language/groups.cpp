// Sub-group and work-group functions, each against a loop over the group's values.

#include "harness/test.hpp"

#include <span>

namespace conformance {
namespace {

/// What a work-item should get, from its group's values and its own place among them.
using Model = std::function<cl_long(std::span<const cl_long> group, size_t place)>;

struct Case {
    std::string expression;
    Model model;
};

cl_long sum(std::span<const cl_long> values) {
    return std::accumulate(values.begin(), values.end(), cl_long{0});
}

/// Evaluates all cases one after another in one kernel, with `x` of the given type, so that they share scratch memory.
void checkCases(const char* type, bool bySubGroup, const std::vector<Case>& cases) {
    std::string body;
    for (size_t index = 0; index < cases.size(); ++index)
        body += fmt::format("{{ long r = 0; {}; out[{} * get_global_size(0) + id] = r; }}\n", cases[index].expression,
                            index);
    const Kernel kernel = device().kernel(fmt::format(R"(
        kernel void k(global long* in, global long* out, global uint* places) {{
            size_t id = get_global_id(0);
            {} x = in[id];
            uint place = {}, size = {};
            places[id] = place;
            {}
        }})",
                                                      type, bySubGroup ? "get_sub_group_local_id()" : "get_local_id(0)",
                                                      bySubGroup ? "get_sub_group_size()" : "get_local_size(0)", body),
                                          "-cl-std=CL3.0");

    for (const size_t local : {size_t{1}, size_t{13}, size_t{64}, std::min<size_t>(kernel.maxGroupSize(), 1001)}) {
        const size_t items = 2 * local;
        const auto values = rng().values<cl_long>(items, -1000, 1000);
        const auto out = device().buffer<cl_long>(items * cases.size());
        const auto placeBuffer = device().buffer<cl_uint>(items);
        kernel.run({.global = {items}, .local = {local}}, device().buffer(values), out, placeBuffer);
        const auto results = out.read();
        const auto places = placeBuffer.read();
        for (size_t first = 0, end = 1; first < items; first = end++) {
            while (end < items && places[end] != 0)
                ++end;
            const auto group = std::span(values).subspan(first, end - first);
            for (size_t index = 0; index < cases.size(); ++index)
                for (size_t place = 0; place < group.size(); ++place)
                    ASSERT_EQ(results[index * items + first + place], cases[index].model(group, place))
                        << cases[index].expression << " on " << type << ", item " << first + place << " of " << local;
        }
    }
}

std::vector<Case> coreCases(const std::string& kind) {
    const std::string call = "r = " + kind;
    return {
        {"r = size", [](auto group, size_t) { return group.size(); }},
        {call + "_reduce_add(x)", [](auto group, size_t) { return sum(group); }},
        {call + "_reduce_min(x)", [](auto group, size_t) { return std::ranges::min(group); }},
        {call + "_broadcast(x, size / 2)", [](auto group, size_t) { return group[group.size() / 2]; }},
        {call + "_scan_exclusive_add(x)", [](auto group, size_t place) { return sum(group.first(place)); }},
        {call + "_scan_inclusive_max((long)x)",
         [](auto group, size_t place) { return std::ranges::max(group.first(place + 1)); }},
        {call + "_any(x > 990) != 0", [](auto group, size_t) { return std::ranges::max(group) > 990; }},
        {call + "_all(x > -990) != 0", [](auto group, size_t) { return std::ranges::min(group) > -990; }},
    };
}

TEST(Groups, WorkGroupFunctions) {
    REQUIRE("__opencl_c_work_group_collective_functions");
    for (const char* type : {"int", "float"})
        checkCases(type, false, coreCases("work_group"));
}

TEST(Groups, SubGroupFunctions) {
    REQUIRE("__opencl_c_subgroups");
    for (const char* type : {"int", "float"})
        checkCases(type, true, coreCases("sub_group"));
}

TEST(Groups, Shuffles) {
    REQUIRE("cl_khr_subgroup_shuffle");
    REQUIRE("cl_khr_subgroup_shuffle_relative");
    checkCases(
        "short", true,
        {{"r = sub_group_shuffle(x, size - 1 - place)", [](auto group, size_t place) { return group.rbegin()[place]; }},
         {"r = sub_group_shuffle_xor(x, (place ^ 1) < size)",
          [](auto group, size_t place) { return group[std::min(place ^ 1, group.size() - 1)]; }},
         {"r = sub_group_shuffle_up(x, place / 2)",
          [](auto group, size_t place) { return group[place - place / 2]; }}});
}

TEST(Groups, PartOfASubGroup) {
    REQUIRE("cl_khr_subgroup_ballot");
    REQUIRE("cl_khr_subgroup_non_uniform_arithmetic");
    REQUIRE("cl_khr_subgroup_clustered_reduce");
    const auto positive = [](cl_long value) { return value > 0; };
    const auto positiveSum = [](std::span<const cl_long> values) {
        return std::accumulate(values.begin(), values.end(), cl_long{0},
                               [](cl_long a, cl_long b) { return a + std::max<cl_long>(b, 0); });
    };
    const auto ifPositive = [](const char* call, const Model& model) {
        return Case{std::string("if (x > 0) r = ") + call,
                    [=](auto group, size_t place) { return group[place] > 0 ? model(group, place) : 0; }};
    };
    checkCases(
        "long", true,
        {ifPositive("sub_group_non_uniform_reduce_add(x)", [&](auto group, size_t) { return positiveSum(group); }),
         ifPositive("sub_group_non_uniform_scan_exclusive_add(x)",
                    [&](auto group, size_t place) { return positiveSum(group.first(place)); }),
         ifPositive("sub_group_broadcast_first(x)",
                    [&](auto group, size_t) { return *std::ranges::find_if(group, positive); }),
         ifPositive("sub_group_ballot_bit_count(sub_group_ballot(1))",
                    [&](auto group, size_t) { return std::ranges::count_if(group, positive); }),
         {"r = get_max_sub_group_size() - sub_group_ballot_find_msb((uint4)~0u)", [](auto, size_t) { return 1; }},
         {"r = sub_group_clustered_reduce_add(x, 2)", [](auto group, size_t place) {
              return group[place] + ((place ^ 1) < group.size() ? group[place ^ 1] : 0);
          }}});
}

} // namespace
} // namespace conformance
