// Counters and histograms.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/atomic-counter", {64 * kilo, 2 * mega, 32 * mega}, R"(
    kernel void count(global int* total, global const float* in) {
        if (in[get_global_id(0)] > 0) atomic_inc(total);
    })") {
    job.launch("count", {{n}, {256}}, job.counters<int>(1), job.floats(n));
}

WORKLOAD("kernels/histogram-global", {65000, 2000000, 64000000}, R"(
    kernel void histogram(global uint* bins, global const ushort* in) {
        atomic_inc(&bins[in[get_global_id(0)] >> 4]);
    })") {
    job.launch("histogram", {{n}}, job.counters<cl_uint>(4096), job.bits<cl_ushort>(n));
}

WORKLOAD("kernels/histogram-local", {256 * kilo, 8 * mega, 256 * mega}, R"(
    kernel void histogram(global uint* bins, global const uchar* in, int n) {
        local uint counts[256];
        counts[get_local_id(0)] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_global_id(0); i < n; i += get_global_size(0))
            atomic_inc(&counts[in[i]]);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
    })") {
    job.launch("histogram", {{n / 64}, {256}}, job.counters<cl_uint>(256), job.bits<cl_uchar>(n), n);
}

WORKLOAD("kernels/scatter-add-float", {32 * kilo, mega, 16 * mega}, R"(
    void add(volatile global float* target, float value) {
        uint seen = as_uint(*target), expected;
        do {
            expected = seen;
            seen = atomic_cmpxchg((volatile global uint*)target, expected, as_uint(as_float(expected) + value));
        } while (seen != expected);
    }
    kernel void scatter(global float* cells, global const int* index, global const float* values) {
        add(&cells[index[get_global_id(0)]], values[get_global_id(0)]);
    })") {
    job.launch("scatter", {{n}, {64}}, job.counters<float>(n / 16), job.input<int>(n, 0, static_cast<int>(n / 16) - 1),
               job.floats(n));
}

} // namespace
} // namespace bench
