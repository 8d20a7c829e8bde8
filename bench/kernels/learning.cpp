// Layers of neural networks, and statistics.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/attention", {128, 768, 16384}, R"(
    #define D 32
    kernel void attend(global float* out, global const float* q, global const float* k, global const float* v, int n) {
        int row = get_global_id(0);
        float query[D], mixed[D], largest = -INFINITY, total = 0;
        for (int d = 0; d < D; ++d) { query[d] = q[row * D + d]; mixed[d] = 0; }
        for (int j = 0; j <= row; ++j) {
            float score = 0;
            for (int d = 0; d < D; ++d) score += query[d] * k[j * D + d];
            float top = fmax(largest, score), fade = exp(largest - top), weight = exp(score - top);
            total = total * fade + weight;
            for (int d = 0; d < D; ++d) mixed[d] = mixed[d] * fade + weight * v[j * D + d];
            largest = top;
        }
        for (int d = 0; d < D; ++d) out[row * D + d] = mixed[d] / total;
    })") {
    job.launch("attend", {{n}, {32}}, job.output<float>(32 * n), job.floats(32 * n), job.floats(32 * n),
               job.floats(32 * n), n);
}

WORKLOAD("kernels/gemv-4-bit", {256, 8192, 262144}, R"(
    typedef struct { half scale; uchar nibbles[16]; } Block;
    kernel void gemv(global float* y, global const Block* weights, global const float* x, int blocks) {
        local float partial[32];
        int lid = get_local_id(0);
        float sum = 0;
        for (int b = lid; b < blocks; b += 32) {
            global const Block* block = weights + get_group_id(0) * blocks + b;
            float inner = 0;
            for (int i = 0; i < 16; ++i)
                inner += ((block->nibbles[i] & 15) - 8) * x[b * 32 + i] + ((block->nibbles[i] >> 4) - 8) * x[b * 32 + i + 16];
            sum += inner * vload_half(0, &block->scale);
        }
        partial[lid] = sum;
        for (int active = 16; active > 0; active >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < active) partial[lid] += partial[lid + active];
        }
        if (lid == 0) y[get_group_id(0)] = partial[0];
    })") {
    constexpr size_t blocks = 64;
    std::vector<cl_ushort> weights = job.random().values<cl_ushort>(n * blocks * 9);
    for (size_t scale = 0; scale < weights.size(); scale += 9)
        weights[scale] = (weights[scale] & 0x3ff) | 0x3000;
    job.launch("gemv", {{n * 32}, {32}}, job.output<float>(n), job.input(weights), job.floats(32 * blocks), blocks);
}

WORKLOAD("kernels/matmul-bytes", {128, 384, 2048}, R"(
    kernel void product(global char* c, global const char* a, global const char* bTransposed, int n) {
        int x = get_global_id(0), y = get_global_id(1), sum = 0;
        for (int k = 0; k < n; ++k) sum += a[y * n + k] * bTransposed[x * n + k];
        c[y * n + x] = convert_char_sat(sum >> 11);
    })") {
    job.launch("product", {{n, n}, {16, 16}}, job.output<cl_char>(n * n), job.bits<cl_char>(n * n),
               job.bits<cl_char>(n * n), n);
}

WORKLOAD("kernels/unfold-patches", {28, 160, 640}, R"(
    kernel void unfold(global float* columns, global const float* image, int n, int size, int pad, int total) {
        for (int index = get_global_id(0); index < total; index += get_global_size(0)) {
            int x = index % n, y = index / n % n, channel = index / (n * n);
            global float* out = columns + (channel * size * size * n + y) * n + x;
            for (int i = 0; i < size; ++i)
                for (int j = 0; j < size; ++j, out += n * n) {
                    int row = y - pad + i, column = x - pad + j;
                    *out = row >= 0 && column >= 0 && row < n && column < n ? image[(channel * n + row) * n + column] : 0;
                }
        }
    })") {
    const size_t total = 16 * n * n;
    job.launch("unfold", {{roundUp(total, 256)}, {256}}, job.output<float>(9 * total), job.floats(total), n, 3, 1,
               total);
}

WORKLOAD("kernels/strided-broadcast", {24, 120, 400}, R"(
    typedef struct { int shape[4], strides[4]; } View;
    size_t offsetIn(View view, size_t index, int rank) {
        size_t offset = 0;
        for (int d = rank - 1; d >= 0; --d) {
            offset += index % view.shape[d] * view.strides[d];
            index /= view.shape[d];
        }
        return offset;
    }
    kernel void add(global float* out, global const float* a, View aView, global const float* b, View bView, int rank) {
        size_t i = get_global_id(0);
        out[i] = a[offsetIn(aView, i, rank)] + b[offsetIn(bView, i, rank)];
    })") {
    const int side = static_cast<int>(n);
    job.launch("add", {{n * n * n}}, job.output<float>(n * n * n), job.floats(n * n * n),
               cl_int8{{side, side, side, 1, side, side * side, 1, 0}}, job.floats(n * n),
               cl_int8{{side, side, side, 1, side, 0, 1, 0}}, 3);
}

WORKLOAD("kernels/covariance", {96, 320, 2048}, R"(
    kernel void covariance(global float* out, global const float* samples, int n) {
        int a = get_global_id(0);
        if (a >= n) return;
        for (int b = a; b < n; ++b) {
            out[a * n + b] = 0;
            for (int i = 0; i < n; ++i) out[a * n + b] += samples[i * n + a] * samples[i * n + b];
            out[b * n + a] = out[a * n + b];
        }
    })") {
    job.launch("covariance", {{n}, {32}}, job.output<float>(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/forest-vote", {2 * kilo, 32 * kilo, 2 * mega}, R"(
    typedef struct { int feature; float threshold; } Split;
    kernel void vote(global int* votes, global const float* rows, global const Split* trees, int count) {
        global const float* row = rows + get_global_id(0) * 16;
        int total = 0;
        for (int tree = 0; tree < count; ++tree) {
            int node = 1;
            while (node < 64) {
                Split split = trees[tree * 64 + node];
                node = 2 * node + (row[split.feature] > split.threshold);
            }
            total += node & 1;
        }
        votes[get_global_id(0)] = total;
    })") {
    std::vector<int> trees;
    for (int node = 0; node < 16 * 64; ++node)
        trees.insert(trees.end(), {job.random().between(0, 15), std::bit_cast<int>(job.random().between(-0.5F, 0.5F))});
    job.launch("vote", {{n}, {128}}, job.output<int>(n), job.floats(16 * n), job.input(trees), 16);
}

} // namespace
} // namespace bench
