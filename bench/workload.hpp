// All that a workload needs. A WORKLOAD in any file under bench/ adds its rows.
#pragma once

#include "host/device.hpp"
#include "host/random.hpp"

#include <fmt/format.h>

#include <any>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <numbers>
#include <numeric>

namespace bench {

using host::Buffer;
using host::check;
using host::Local;
using host::Range;

constexpr size_t kilo = 1024;
constexpr size_t mega = kilo * kilo;

constexpr size_t roundUp(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// The device lacks something that the workload needs.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Enough of an output to compare it with another driver's, or with one from an earlier run.
struct Digest {
    /// The relative error allowed in each element, as a root mean square. With none, the hash must match.
    double tolerance = 0;
    uint64_t hash = 0;
    /// For each slice, its sum with random signs and its Euclidean norm. Rounding errors mostly cancel in such a sum,
    /// so one wrong element shows.
    std::vector<double> sums = {};
    std::vector<double> norms = {};

    static Digest of(const void* data, size_t bytes);
    static Digest of(size_t count, double tolerance, double (*element)(const void*, size_t), const void* data);

    template <typename T>
    static Digest of(const std::vector<T>& values, double tolerance = 0) {
        const auto element = [](const void* data, size_t i) {
            return static_cast<double>(static_cast<const T*>(data)[i]);
        };
        return tolerance == 0 ? of(values.data(), values.size() * sizeof(T))
                              : of(values.size(), tolerance, element, values.data());
    }

    bool matches(const Digest& other) const;
};

/// One workload at one size on one device: its data, the steps that are timed, and the outputs that are compared.
/// The steps are repeated, so they must give the same outputs each time.
class Job {
public:
    Job(const host::Device& device, std::string source) : device_(device), source_(std::move(source)) {}

    const host::Device& device() const { return device_; }
    const host::Queue& queue() const { return device_.queue(); }
    host::Random& random() { return random_; }

    /// Throws Unsupported unless the device has the extension or OpenCL C feature.
    void require(const std::string& feature) const;
    /// Build options, given before the first launch.
    void options(const std::string& text) { options_ = text; }

    template <typename T>
    Buffer<T> input(const std::vector<T>& values) {
        return keep(device_.buffer(values, CL_MEM_READ_ONLY));
    }
    template <typename T>
    Buffer<T> input(size_t count, T low, T high) {
        return input(random_.values(count, low, high));
    }
    Buffer<float> floats(size_t count) { return input(count, -1.0F, 1.0F); }
    template <typename T>
    Buffer<T> bits(size_t count) {
        return input(random_.values<T>(count));
    }
    template <typename T>
    Buffer<T> scratch(size_t count) {
        return keep(device_.buffer<T>(count));
    }
    template <typename T>
    Buffer<T> output(size_t count, double tolerance = std::is_floating_point_v<T> ? 1e-4 : 0) {
        const Buffer<T> buffer = scratch<T>(count);
        outputs_.push_back(buffer);
        result([=] { return Digest::of(buffer.read(), tolerance); });
        return buffer;
    }
    /// An output that starts each repetition as zeros.
    template <typename T>
    Buffer<T> counters(size_t count) {
        const Buffer<T> buffer = output<T>(count);
        step([=, this] { clear(buffer); });
        return buffer;
    }

    /// Random bytes, or floats from 0 to 1. A depth makes it 3-D.
    host::Memory inputImage(cl_image_format format, size_t width, size_t height, size_t depth = 0);
    /// Four channels of CL_UNORM_INT8.
    host::Memory outputImage(size_t width, size_t height, double tolerance);

    /// A kernel of the workload's source, with its arguments. A size_t is passed as an int.
    template <typename... Arguments>
    host::Kernel kernel(const std::string& name, const Arguments&... arguments) {
        host::Kernel made = createKernel(name);
        made.setArguments(argument(arguments)...);
        return made;
    }
    template <typename... Arguments>
    void launch(const std::string& name, const Range& range, const Arguments&... arguments) {
        launch(kernel(name, arguments...), range);
    }
    void launch(const host::Kernel& kernel, const Range& range);

    /// Keeps an object alive as long as the job: a kernel does not keep its arguments.
    template <typename Object>
    Object keep(Object object) {
        kept_.emplace_back(object);
        return object;
    }

    void step(std::function<void()> action) { steps_.push_back(std::move(action)); }
    void result(std::function<Digest()> digest) { results_.push_back(std::move(digest)); }

    /// Runs the steps and waits for them.
    void run() const;
    /// The outputs as they are.
    std::vector<Digest> results() const;
    /// Runs once more on cleared outputs, so that nothing is left from an earlier variant of a kernel.
    void runAfresh() const;
    /// The time spent on building the program and creating kernels.
    std::chrono::duration<double> buildTime() const { return buildTime_; }

private:
    template <typename T>
    static const T& argument(const T& value) {
        return value;
    }
    static cl_int argument(size_t value) { return static_cast<cl_int>(value); }

    host::Kernel createKernel(const std::string& name);
    void clear(cl_mem buffer) const;

    const host::Device& device_;
    std::string source_;
    std::string options_;
    host::Program program_;
    host::Random random_{1};
    std::chrono::duration<double> buildTime_{};
    std::vector<std::any> kept_;
    std::vector<host::Memory> outputs_;
    std::vector<std::function<void()>> steps_;
    std::vector<std::function<Digest()>> results_;
};

/// For workloads that time something other than their kernel.
inline constexpr const char* increment = "kernel void increment(global int* values) { values[get_global_id(0)] += 1; }";

/// The CPU runs the first two and a GPU the last two. A workload with one size runs it on both.
struct Sizes {
    size_t inCache;
    size_t large = 0;
    size_t gpu = 0;
};

struct Workload {
    using SetUp = std::function<void(Job&, size_t)>;

    /// The name is GROUP/NAME. Each group has a mean of its own.
    Workload(std::string fullName, Sizes allSizes, std::string kernels, SetUp prepare);

    static std::vector<Workload>& all();

    std::string name;
    Sizes sizes;
    std::string source;
    SetUp setUp;
};

} // namespace bench

/// WORKLOAD(name, sizes, source) { ... } defines a workload. The body sets up `job` for the size `n`.
#define WORKLOAD(...) WORKLOAD_NUMBERED(__COUNTER__, __VA_ARGS__)
#define WORKLOAD_NUMBERED(number, ...) WORKLOAD_DEFINED(number, __VA_ARGS__)
#define WORKLOAD_DEFINED(number, ...)                                                                                  \
    void setUp##number(Job& job, size_t n);                                                                            \
    const Workload workload##number(__VA_ARGS__, setUp##number);                                                       \
    void setUp##number(Job& job, size_t n)
