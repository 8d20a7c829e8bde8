// Kernels that pass once over memory.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/triad", {64 * kilo, 16 * mega, 128 * mega}, R"(
    kernel void triad(global float* a, global const float* b, global const float* c, float scale) {
        size_t i = get_global_id(0);
        a[i] = b[i] + scale * c[i];
    })") {
    job.launch("triad", {{n}, {256}}, job.output<float>(n), job.floats(n), job.floats(n), 3.0F);
}

WORKLOAD("kernels/grid-stride", {100003, 4000037, 100000007}, R"(
    kernel void axpby(global float* out, global const float* x, global const float* y, float a, float b, int n) {
        for (int i = get_global_id(0); i < n; i += get_global_size(0))
            out[i] = a * x[i] + b * y[i];
    })") {
    job.launch("axpby", {{roundUp(std::min(n / 16, 256 * kilo), 128)}, {128}}, job.output<float>(n), job.floats(n),
               job.floats(n), 2.0F, 0.5F, n);
}

WORKLOAD("kernels/particle-structs", {20001, 2000003, 20000003}, R"(
    typedef struct { float x, y, z, vx, vy, vz; } Particle;
    kernel void advance(global Particle* out, global const Particle* in, float dt, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        Particle p = in[i];
        p.vy -= 9.81f * dt;
        p.x += p.vx * dt; p.y += p.vy * dt; p.z += p.vz * dt;
        if (in[i].y < -0.5f) { p.y = -0.5f; p.vy *= -0.8f; }
        out[i] = p;
    })") {
    job.launch("advance", {{roundUp(n, 64)}}, job.output<float>(6 * n), job.floats(6 * n), 0.01F, n);
}

WORKLOAD("kernels/gather", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void gather(global float* out, global const float* table, global const int* index) {
        int i = get_global_id(0);
        out[i] = table[index[i]];
    })") {
    job.launch("gather", {{n}}, job.output<float>(n), job.floats(n / 4),
               job.input<int>(n, 0, static_cast<int>(n / 4) - 1));
}

WORKLOAD("kernels/transpose-naive", {300, 3000, 10000}, R"(
    kernel void transpose(global float* out, global const float* in, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < n && y < n) out[x * n + y] = in[y * n + x];
    })") {
    job.launch("transpose", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, job.output<float>(n * n), job.floats(n * n),
               n);
}

} // namespace
} // namespace bench
