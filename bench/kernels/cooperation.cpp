// Work-items that cooperate through local memory, or through sub-group and work-group functions.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/reduce-tree", {128 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void reduce(global float* sums, global const float* in, local float* partial) {
        int lid = get_local_id(0);
        partial[lid] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
            if (lid < stride) partial[lid] += partial[lid + stride];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lid == 0) sums[get_group_id(0)] = partial[0];
    })") {
    job.launch("reduce", {{n}, {256}}, job.output<float>(n / 256), job.floats(n), Local{256 * sizeof(float)});
}

WORKLOAD("kernels/scan-doubling", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void scan(global uint* out, global const uint* in) {
        local uint values[256];
        uint lid = get_local_id(0);
        values[lid] = in[get_global_id(0)];
        for (uint distance = 1; distance < 256; distance *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint earlier = lid >= distance ? values[lid - distance] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            values[lid] += earlier;
        }
        out[get_global_id(0)] = values[lid];
    })") {
    job.launch("scan", {{n}, {256}}, job.output<cl_uint>(n), job.bits<cl_uint>(n));
}

WORKLOAD("kernels/scan-sweeps", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void scan(global uint* out, global const uint* in, local uint* values) {
        int lid = get_local_id(0), gid = get_global_id(0), n = 2 * get_local_size(0), step = 1;
        values[2 * lid] = in[2 * gid];
        values[2 * lid + 1] = in[2 * gid + 1];
        for (int active = n / 2; active > 0; active >>= 1, step <<= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < active) values[step * (2 * lid + 2) - 1] += values[step * (2 * lid + 1) - 1];
        }
        if (lid == 0) values[n - 1] = 0;
        for (int active = 1; active < n; active <<= 1) {
            step >>= 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < active) {
                int left = step * (2 * lid + 1) - 1, right = left + step;
                uint carried = values[left];
                values[left] = values[right];
                values[right] += carried;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[2 * gid] = values[2 * lid];
        out[2 * gid + 1] = values[2 * lid + 1];
    })") {
    job.launch("scan", {{n / 2}, {128}}, job.output<cl_uint>(n), job.bits<cl_uint>(n), Local{256 * sizeof(cl_uint)});
}

WORKLOAD("kernels/sort-bitonic", {16 * kilo, 512 * kilo, 16 * mega}, R"(
    kernel void sort(global uint* out, global const uint* in) {
        local uint keys[256];
        uint lid = get_local_id(0);
        keys[lid] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint size = 2; size <= 256; size <<= 1)
            for (uint stride = size / 2; stride > 0; stride >>= 1) {
                uint partner = lid ^ stride;
                if (partner > lid) {
                    uint a = keys[lid], b = keys[partner];
                    if ((a > b) == ((lid & size) == 0)) { keys[lid] = b; keys[partner] = a; }
                }
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        out[get_global_id(0)] = keys[lid];
    })") {
    job.launch("sort", {{n}, {256}}, job.output<cl_uint>(n), job.bits<cl_uint>(n));
}

WORKLOAD("kernels/fft-local", {32 * kilo, mega, 32 * mega}, R"(
    #define N 256
    kernel void fft(global float2* out, global const float2* in, global const float2* twiddles) {
        local float2 data[N];
        int lid = get_local_id(0), base = get_group_id(0) * N;
        float2 a = in[base + lid], b = in[base + lid + N / 2];
        for (int span = 1; span < N; span *= 2) {
            int k = lid & (span - 1), to = 2 * lid - k;
            float2 w = twiddles[k * (N / 2 / span)];
            float2 turned = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
            data[to] = a + turned;
            data[to + span] = a - turned;
            barrier(CLK_LOCAL_MEM_FENCE);
            a = data[lid];
            b = data[lid + N / 2];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[base + lid] = a;
        out[base + lid + N / 2] = b;
    })") {
    std::vector<float> twiddles;
    for (int k = 0; k < 128; ++k) {
        const float angle = -std::numbers::pi_v<float> * static_cast<float>(k) / 128;
        twiddles.insert(twiddles.end(), {std::cos(angle), std::sin(angle)});
    }
    job.launch("fft", {{n / 2}, {128}}, job.output<float>(2 * n), job.floats(2 * n), job.input(twiddles));
}

WORKLOAD("kernels/transpose-local", {320, 3072, 10240}, R"(
    kernel void transpose(global float* out, global const float* in, int n) {
        local float tile[32][33];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
        for (int row = 0; row < 32; row += 8)
            tile[y + row][x] = in[(top + y + row) * n + left + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int row = 0; row < 32; row += 8)
            out[(left + y + row) * n + top + x] = tile[x][y + row];
    })") {
    job.launch("transpose", {{n, n / 4}, {32, 8}}, job.output<float>(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/dot-sub-groups", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void product(global float* sums, global const float* a, global const float* b) {
        local float partial[256];
        float sum = sub_group_reduce_add(a[get_global_id(0)] * b[get_global_id(0)]);
        if (get_sub_group_local_id() == 0) partial[get_sub_group_id()] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_sub_group_id() == 0) {
            sum = 0;
            for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size())
                sum += partial[i];
            sum = sub_group_reduce_add(sum);
            if (get_sub_group_local_id() == 0) sums[get_group_id(0)] = sum;
        }
    })") {
    job.require("__opencl_c_subgroups");
    job.options("-cl-std=CL3.0");
    job.launch("product", {{n}, {256}}, job.output<float>(n / 256), job.floats(n), job.floats(n));
}

WORKLOAD("kernels/softmax-work-group", {64, 4096, 65536}, R"(
    kernel void softmax(global float* out, global const float* in, int width) {
        in += get_group_id(0) * width;
        out += get_group_id(0) * width;
        int lid = get_local_id(0), step = get_local_size(0);
        float largest = -INFINITY, sum = 0;
        for (int i = lid; i < width; i += step) largest = fmax(largest, in[i]);
        largest = work_group_reduce_max(largest);
        for (int i = lid; i < width; i += step) sum += exp(in[i] - largest);
        sum = work_group_reduce_add(sum);
        for (int i = lid; i < width; i += step) out[i] = exp(in[i] - largest) / sum;
    })") {
    job.require("__opencl_c_work_group_collective_functions");
    job.options("-cl-std=CL3.0");
    job.launch("softmax", {{n * 128}, {128}}, job.output<float>(n * 1000), job.input(n * 1000, -5.0F, 5.0F), 1000);
}

WORKLOAD("kernels/compact-work-group", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void compact(global int* out, global const int* in) {
        int value = in[get_global_id(0)], keep = value > 0;
        int place = work_group_scan_exclusive_add(keep);
        if (keep) out[get_group_id(0) * get_local_size(0) + place] = value;
    })") {
    job.require("__opencl_c_work_group_collective_functions");
    job.options("-cl-std=CL3.0");
    job.launch("compact", {{n}, {256}}, job.output<int>(n), job.bits<int>(n));
}

} // namespace
} // namespace bench
