#pragma once

#include "runtime/helpers.hpp"

namespace conformance {

/// For tests that need WEFT_CHECK=1, which the driver reads only once.
class Checker : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_WEFT();
        REQUIRE_CPU();
        SKIP_UNLESS(device().info<std::string>(CL_DRIVER_VERSION).ends_with("+check"), "it needs WEFT_CHECK=1");
    }

    /// Launches the kernel, expects its event to end as `status`, and returns what the driver printed.
    static std::string reports(const Kernel& kernel, const Range& range, cl_int status = CL_OUT_OF_RESOURCES) {
        testing::internal::CaptureStderr();
        Event event;
        kernel.enqueue(range, event.out());
        clFinish(device().queue());
        const std::string text = testing::internal::GetCapturedStderr();
        EXPECT_STATUS(executionStatus(event), status) << text;
        return text;
    }

    static size_t countReports(const std::string& text) {
        size_t count = 0;
        for (size_t at = 0; (at = text.find(", in the kernel ", at)) != std::string::npos; ++at)
            ++count;
        return count;
    }

    /// Runs `body` as line 10 of a kernel, in two groups of 32.
    static std::string reportsOn(const std::string& body, cl_int status) {
        const Kernel kernel = device().kernel(R"(
            typedef struct { int a; char b; float c[3]; } Record;
            constant int table[4] = {1, 2, 3, 4};
            global int counters[4];
            void put(int* to, int index) { to[index] = 1; }
            int sum(Record r, int index) { return r.a + r.c[index]; }
            kernel void k(global int* out, global int* in, constant int* few, local int* shared, int zero, Record given) {
                local int tile[32], other[32]; local float4 quads[32]; local Record records[32];
                int i = get_global_id(0), l = get_local_id(0), own[8] = {0};
                )" + body + "\n}",
                                              "-cl-std=CL3.0 -w");
        const auto out = device().buffer<int>(64);
        const auto in = device().buffer(std::vector<int>(64, 1), CL_MEM_READ_ONLY);
        const auto few = device().buffer<int>(4);
        kernel.setArguments(out, in, few, Local{32 * sizeof(int)}, 0, std::array<int, 5>{});
        return reports(kernel, {.global = {64}, .local = {32}}, status);
    }
};

} // namespace conformance
