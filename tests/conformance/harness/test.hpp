// What every test file includes. It is also the precompiled header.
#pragma once

#include "host/device.hpp"
#include "host/random.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <numeric>
#include <thread>

namespace conformance {

using namespace host;

/// The device under test. Each test gets a new context and queue.
const Device& device();

/// Seeded by --seed and the test's name, so a test sees the same values whichever others run.
Random& rng();

/// Whether the platform is Weft: for tests of what Weft promises beyond the specification.
bool onWeft();

/// The values function(0) to function(count - 1).
template <typename T, typename Function>
std::vector<T> tabulate(size_t count, Function function) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i)
        values[i] = static_cast<T>(function(i));
    return values;
}

/// Compares bit for bit, and names the first element that differs: `EXPECT_TRUE(same(out.read(), expected))`.
template <typename T>
testing::AssertionResult same(const std::vector<T>& actual, const std::vector<T>& expected) {
    if (actual.size() != expected.size())
        return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
    for (size_t i = 0; i < actual.size(); ++i)
        if (std::memcmp(static_cast<const void*>(&actual[i]), static_cast<const void*>(&expected[i]), sizeof(T)) != 0)
            return testing::AssertionFailure() << "element " << i << " is " << testing::PrintToString(actual[i])
                                               << ", not " << testing::PrintToString(expected[i]);
    return testing::AssertionSuccess();
}

/// The status from a function that reports it through its last parameter: `statusOf(clCreateUserEvent, nullptr)`.
/// For calls that should fail: an object that is returned is not released.
template <typename Function, typename... Arguments>
cl_int statusOf(Function function, const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    const bool returnedObject = function(arguments..., &status) != nullptr;
    EXPECT_EQ(returnedObject, status == CL_SUCCESS);
    return status;
}

} // namespace conformance

/// Compares two statuses and prints their names.
#define EXPECT_STATUS(call, status) EXPECT_EQ(::host::statusName(call), ::host::statusName(status)) << #call
#define ASSERT_SUCCESS(call) ASSERT_EQ(::host::statusName(call), "CL_SUCCESS") << #call

#define SKIP_UNLESS(condition, reason)                                                                                 \
    if (!(condition))                                                                                                  \
    GTEST_SKIP() << (reason)

/// Skips the test unless the device has an extension ("cl_khr_fp64") or a feature ("__opencl_c_images").
#define REQUIRE(name) SKIP_UNLESS(::conformance::device().supports(name), std::string("the device lacks ") + (name))

#define REQUIRE_WEFT() SKIP_UNLESS(::conformance::onWeft(), "the specification does not require this")
