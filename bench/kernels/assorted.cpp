// One kernel each from several fields.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/wave-2d", {300, 2200, 8000}, R"(
    kernel void wave(global float* next, global const float* now, global const float* before,
                     global const float* speed, int n) {
        int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
        if (x >= n || y >= n) return;
        float curvature = -5 * now[i];
        if (x >= 2 && x < n - 2 && y >= 2 && y < n - 2)
            curvature += 4.0f / 3 * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]) -
                         (now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n]) / 12;
        next[i] = 2 * now[i] - before[i] + speed[i] * speed[i] * curvature;
    })") {
    job.launch("wave", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, job.output<float>(n * n), job.floats(n * n),
               job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/min-plus", {160, 512, 2048}, R"(
    kernel void relax(global int* out, global const int* distance, int n) {
        int from = get_global_id(0), to = get_global_id(1), best = distance[from * n + to];
        for (int via = 0; via < n; ++via)
            best = min(best, distance[from * n + via] + distance[via * n + to]);
        out[from * n + to] = best;
    })") {
    job.launch("relax", {{n, n}, {8, 8}}, job.output<int>(n * n), job.input<int>(n * n, 1, 1000), n);
}

WORKLOAD("kernels/lennard-jones", {4000, 100000, 2000000}, R"(
    kernel void forces(global float4* out, global const float4* positions, global const int* neighbours, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        float3 self = positions[i].xyz, force = 0;
        for (int k = 0; k < 32; ++k) {
            float3 d = self - positions[neighbours[k * n + i]].xyz;
            float squared = dot(d, d) + 0.5f;
            if (squared < 3.5f) {
                float inverse = 1 / squared, sixth = inverse * inverse * inverse;
                force += d * (inverse * sixth * (1.5f * sixth - 2) * (3.5f - squared));
            }
        }
        out[i] = (float4)(force, 0);
    })") {
    std::vector<int> neighbours(32 * n);
    for (size_t i = 0; i < neighbours.size(); ++i)
        neighbours[i] = static_cast<int>((i + job.random().between<size_t>(1, 500)) % n);
    job.launch("forces", {{roundUp(n, 128)}, {128}}, job.output<float>(4 * n), job.floats(4 * n), job.input(neighbours),
               n);
}

WORKLOAD("kernels/block-transform", {256, 2048, 8192}, R"(
    kernel void transform(global float* out, global const float* in, constant float* basis, int n) {
        local float block[8][8], across[8][8];
        int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * n + get_global_id(0);
        block[y][x] = in[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int k = 0; k < 8; ++k) sum += block[y][k] * basis[x * 8 + k];
        across[y][x] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = 0;
        for (int k = 0; k < 8; ++k) sum += basis[y * 8 + k] * across[k][x];
        out[at] = sum;
    })") {
    job.launch("transform", {{n, n}, {8, 8}}, job.output<float>(n * n), job.floats(n * n), job.floats(64), n);
}

WORKLOAD("kernels/yuv-to-rgba", {320, 2560, 10240}, R"(
    kernel void convert(global uchar4* out, global const uchar* luma, global const uchar* chroma, int n) {
        int x = get_global_id(0), y = get_global_id(1), pair = y / 2 * n + x / 2 * 2;
        int l = 298 * (luma[y * n + x] - 16), u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
        out[y * n + x] = convert_uchar4_sat((int4)(l + 409 * v, l - 100 * u - 208 * v, l + 516 * u, 65280) >> 8);
    })") {
    job.launch("convert", {{n, n}}, job.output<cl_uchar>(4 * n * n), job.bits<cl_uchar>(n * n),
               job.bits<cl_uchar>(n * n / 2), n);
}

WORKLOAD("kernels/edit-distance", {1000, 20000, 1000000}, R"(
    #define LENGTH 24
    kernel void distance_to(global int* out, global const uchar* words, constant uchar* query, int length) {
        global const uchar* word = words + get_global_id(0) * LENGTH;
        int row[LENGTH + 1];
        for (int j = 0; j <= LENGTH; ++j) row[j] = j;
        for (int i = 0; i < length; ++i) {
            int diagonal = row[0]++;
            for (int j = 1; j <= LENGTH; ++j) {
                int replaced = diagonal + (word[j - 1] != query[i]);
                diagonal = row[j];
                row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
            }
        }
        out[get_global_id(0)] = row[LENGTH];
    })") {
    job.launch("distance_to", {{n}}, job.output<int>(n), job.input<cl_uchar>(24 * n, 0, 3),
               job.input<cl_uchar>(30, 0, 3), 30);
}

WORKLOAD("kernels/lorenz-double", {512, 8192, 1048576}, R"(
    double3 slope(double3 p) { return (double3)(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z); }
    kernel void integrate(global double* out, global const double* in, double h, int steps) {
        double3 p = vload3(get_global_id(0), in);
        for (int step = 0; step < steps; ++step) {
            double3 a = slope(p), b = slope(p + h / 2 * a), c = slope(p + h / 2 * b), d = slope(p + h * c);
            p += h / 6 * (a + 2 * b + 2 * c + d);
        }
        vstore3(p, get_global_id(0), out);
    })") {
    job.require("cl_khr_fp64");
    job.launch("integrate", {{n}, {64}}, job.output<double>(3 * n, 1e-9), job.input(3 * n, -1.0, 1.0), 0.002, 200);
}

WORKLOAD("kernels/layer-norm", {96, 6000, 100000}, R"(
    kernel void normalise(global float* out, global const float* in, global const float* gain, int width) {
        local float2 partial[128];
        int lid = get_local_id(0), start = get_group_id(0) * width;
        float2 sums = 0;
        for (int i = lid; i < width; i += 128) sums += (float2)(in[start + i], in[start + i] * in[start + i]);
        partial[lid] = sums;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int active = 64; active > 0; active /= 2) {
            if (lid < active) partial[lid] += partial[lid + active];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        float mean = partial[0].x / width, scale = rsqrt(partial[0].y / width - mean * mean + 1e-5f);
        for (int i = lid; i < width; i += 128) out[start + i] = (in[start + i] - mean) * scale * gain[i];
    })") {
    job.launch("normalise", {{n * 128}, {128}}, job.output<float>(n * 700), job.floats(n * 700), job.floats(700), 700);
}

WORKLOAD("kernels/max-pool", {56, 448, 1792}, R"(
    kernel void pool(global float* out, global const float* in, int n, int total) {
        int i = get_global_id(0), half_n = n / 2;
        if (i >= total) return;
        int x = i % half_n, y = i / half_n % half_n, plane = i / half_n / half_n;
        float largest = -INFINITY;
        for (int row = max(2 * y - 1, 0); row < min(2 * y + 2, n); ++row)
            for (int column = max(2 * x - 1, 0); column < min(2 * x + 2, n); ++column)
                largest = fmax(largest, in[(plane * n + row) * n + column]);
        out[i] = largest;
    })") {
    constexpr size_t planes = 32;
    const size_t total = planes * n * n / 4;
    job.launch("pool", {{roundUp(total, 256)}, {256}}, job.output<float>(total), job.floats(planes * n * n), n, total);
}

WORKLOAD("kernels/hamming-match", {512, 3000, 40000}, R"(
    kernel void match(global int* nearest, global const uint8* queries, global const uint8* library, int n) {
        uint8 query = queries[get_global_id(0)];
        int best = 0, least = 999;
        for (int j = 0; j < n; ++j) {
            uint8 bits = popcount(query ^ library[j]);
            int differing = bits.s0 + bits.s1 + bits.s2 + bits.s3 + bits.s4 + bits.s5 + bits.s6 + bits.s7;
            if (differing < least) { least = differing; best = j; }
        }
        nearest[get_global_id(0)] = best;
    })") {
    job.launch("match", {{n}}, job.output<int>(n), job.bits<cl_uint>(8 * n), job.bits<cl_uint>(8 * n), n);
}

} // namespace
} // namespace bench
