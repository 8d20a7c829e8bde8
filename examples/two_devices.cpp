// Splits one job between the GPU and the CPU: each counts Collatz steps into its own part of one buffer.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>

namespace {

constexpr size_t numbers = 1'000'000;
/// Each part starts at a multiple of this, which keeps its sub-buffer aligned.
constexpr size_t grain = 1024;

constexpr const char* source = R"(
    kernel void count(global uint* steps, uint first) {
        uint taken = 0;
        for (ulong n = first + get_global_id(0) + 1; n != 1; ++taken)
            n = n % 2 ? 3 * n + 1 : n / 2;
        steps[get_global_id(0)] = taken;
    })";

/// Gives each queue a part of the buffer in proportion to its share, and returns the launches' events.
std::vector<cl::Event> split(const cl::Program& program, std::vector<cl::CommandQueue>& queues, cl::Buffer& steps,
                             const std::vector<double>& shares) {
    cl::KernelFunctor<cl::Buffer, cl_uint> count(program, "count");
    const double total = std::reduce(shares.begin(), shares.end());
    std::vector<cl::Event> done;
    for (size_t i = 0, first = 0; i < queues.size(); ++i) {
        const size_t others = (queues.size() - 1 - i) * grain;
        const auto due = static_cast<size_t>(shares[i] / total * numbers);
        const size_t items =
            others == 0 ? numbers - first : std::clamp(due, grain, numbers - first - others) / grain * grain;
        const cl_buffer_region region{first * sizeof(cl_uint), items * sizeof(cl_uint)};
        const cl::Buffer part = steps.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
        done.push_back(count(cl::EnqueueArgs(queues[i], cl::NDRange(items)), part, first));
        first += items;
    }
    return done;
}

double milliseconds(const cl::Event& event) {
    event.wait();
    return static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               event.getProfilingInfo<CL_PROFILING_COMMAND_START>()) /
           1e6;
}

} // namespace

int main() try {
    std::vector<cl::Device> devices;
    cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ALL, &devices);
    const cl::Context context(devices);
    const cl::Program program(context, source, true);
    cl::Buffer steps(context, CL_MEM_WRITE_ONLY, numbers * sizeof(cl_uint));
    std::vector<cl::CommandQueue> queues;
    queues.reserve(devices.size());
    for (const cl::Device& device : devices)
        queues.emplace_back(context, device, CL_QUEUE_PROFILING_ENABLE);

    // A first round in equal parts finds how fast each device is.
    std::vector<double> speeds;
    for (const cl::Event& event : split(program, queues, steps, std::vector(devices.size(), 1.0)))
        speeds.push_back(1 / milliseconds(event));
    const std::vector<cl::Event> done = split(program, queues, steps, speeds);

    // The read gathers the parts from wherever they are.
    std::vector<cl_uint> result(numbers);
    queues.front().enqueueReadBuffer(steps, CL_TRUE, 0, numbers * sizeof(cl_uint), result.data(), &done);
    const auto longest = std::ranges::max_element(result);
    if (longest - result.begin() + 1 != 837'799 || *longest != 524 || result[26] != 111 || result.back() != 152)
        throw std::runtime_error("the counts are wrong");

    for (size_t i = 0; i < devices.size(); ++i)
        std::cout << devices[i].getInfo<CL_DEVICE_NAME>() << " did about "
                  << static_cast<int>(100 * speeds[i] / std::reduce(speeds.begin(), speeds.end())) << "% in "
                  << milliseconds(done[i]) << " ms\n";
    std::cout << "Below a million, 837799 takes the most steps: " << *longest << '\n';
} catch (const std::exception& error) {
    std::cerr << "Failed: " << error.what() << '\n';
    return EXIT_FAILURE;
}
