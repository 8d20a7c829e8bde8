// Kernels written for a CPU: a few work-items, each with a long stretch of memory to itself.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/chunked-threshold", {128 * kilo, 8 * mega, 32 * mega}, R"(
    kernel void threshold(global int* out, global int* sums, global const int* in, int n) {
        int chunk = n / get_global_size(0), start = get_global_id(0) * chunk, sum = 0;
        for (int i = start; i < start + chunk; ++i) {
            out[i] = in[i] > 0 ? in[i] : 0;
            sum += in[i] & 255;
        }
        sums[get_global_id(0)] = sum;
    })") {
    const size_t chunks = n / (32 * kilo);
    job.launch("threshold", {{chunks}, {1}}, job.output<int>(n), job.output<int>(chunks), job.bits<int>(n), n);
}

} // namespace
} // namespace bench
