// Debug information changes no result, and names kernels for perf. tests/debugging runs gdb itself.

#include "runtime/helpers.hpp"

#include <fstream>
#include <unistd.h>

namespace conformance {
namespace {

class DebugInfo : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_WEFT();
        REQUIRE_CPU();
    }
    void TearDown() override { static_cast<void>(std::remove(perfMap.c_str())); }

    const std::string perfMap = fmt::format("/tmp/perf-{}.map", getpid());
};

TEST_F(DebugInfo, ChangesNoResult) {
    constexpr const char* source = R"(
        typedef struct { float weights[4]; int count; } Filter;
        constant float bias[2] = {0.5f, 0.25f};
        Filter doubled(Filter f) { for (int i = 0; i < f.count; ++i) f.weights[i] *= 2; return f; }
        kernel void k(global float* data, Filter filter) {
            local float tile[32];
            int l = get_local_id(0);
            Filter own = doubled(filter);
            tile[l] = sin(data[get_global_id(0)]);
            barrier(CLK_LOCAL_MEM_FENCE);
            float sum = bias[l & 1];
            for (int i = 0; i < own.count; ++i)
                sum += own.weights[i] * tile[(l + i) % 32];
            data[get_global_id(0)] = work_group_reduce_max(sum) + sub_group_scan_inclusive_add(sum);
        })";
    const struct {
        std::array<float, 4> weights = {1, 2, 3, 4};
        int count = 3;
    } filter;
    const auto in = rng().values(96, -3.0F, 3.0F);
    const auto result = [&](const std::string& options) {
        const auto data = device().buffer(in);
        device().kernel(source, "-cl-std=CL3.0 " + options).run({.global = {96}, .local = {32}}, data, filter);
        return data.read();
    };
    const auto plain = result("");
    for (const char* options : {"-g", "-gline-tables-only", "-g -cl-opt-disable"})
        EXPECT_TRUE(same(result(options), plain)) << options;
}

TEST_F(DebugInfo, PerfsMapNamesTheKernelAtItsAddress) {
    const auto trapAddress = [](const char* options) {
        testing::internal::CaptureStderr();
        device().kernel("kernel void culprit() { __builtin_trap(); }", options).enqueue({.global = {1}});
        clFinish(device().queue());
        const std::string message = testing::internal::GetCapturedStderr();
        return std::stoull(message.substr(message.find("0x")), nullptr, 16);
    };
    const auto nameAt = [&](uint64_t address) {
        std::ifstream map(perfMap);
        std::string name;
        for (uint64_t start = 0, bytes = 0; map >> std::hex >> start >> bytes >> name;)
            if (address - start < bytes)
                return name;
        return std::string();
    };
    EXPECT_EQ(nameAt(trapAddress("")), "");
    EXPECT_EQ(nameAt(trapAddress("-g")), "culprit");
}

} // namespace
} // namespace conformance
