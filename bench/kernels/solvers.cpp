// Steps of solvers and simulations.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/tridiagonal-rows", {192, 1536, 8192}, R"(
    kernel void solve(global float* x, global float* upper, global const float* rhs, float a, int n) {
        int row = get_global_id(0) * n;
        upper[row] = a;
        x[row] = rhs[row];
        for (int i = 1; i < n; ++i) {
            float pivot = 1 / (1 - a * upper[row + i - 1]);
            upper[row + i] = a * pivot;
            x[row + i] = (rhs[row + i] - a * x[row + i - 1]) * pivot;
        }
        for (int i = n - 2; i >= 0; --i) x[row + i] -= upper[row + i] * x[row + i + 1];
    })") {
    job.launch("solve", {{n}, {32}}, job.output<float>(n * n), job.scratch<float>(n * n), job.floats(n * n), 0.2F, n);
}

WORKLOAD("kernels/eliminate", {300, 2000, 9000}, R"(
    kernel void eliminate(global float* out, global const float* a, int n, int step) {
        int row = get_global_id(0) + step + 1, column = get_global_id(1) + step;
        if (row < n && column < n) out[row * n + column] = a[row * n + column] - a[row * n + step] * a[step * n + column];
    })") {
    const auto out = job.output<float>(n * n);
    const auto in = job.floats(n * n);
    for (size_t step = 0; step < 3; ++step)
        job.launch("eliminate", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, out, in, n, step);
}

WORKLOAD("kernels/cholesky-batch", {kilo, 32 * kilo, mega}, R"(
    #define N 6
    kernel void factor(global double* out, global const double* in) {
        double m[N][N];
        size_t start = get_global_id(0) * N * N;
        for (int i = 0; i < N; ++i)
            for (int j = 0; j < N; ++j) m[i][j] = j > i ? 0 : in[start + i * N + j] + (i == j) * N;
        for (int j = 0; j < N; ++j) {
            for (int k = 0; k < j; ++k) m[j][j] -= m[j][k] * m[j][k];
            m[j][j] = sqrt(m[j][j]);
            for (int i = j + 1; i < N; ++i) {
                for (int k = 0; k < j; ++k) m[i][j] -= m[i][k] * m[j][k];
                m[i][j] /= m[j][j];
            }
        }
        for (int i = 0; i < N * N; ++i) out[start + i] = m[i / N][i % N];
    })") {
    job.require("cl_khr_fp64");
    job.launch("factor", {{n}, {64}}, job.output<double>(36 * n, 1e-12), job.input(36 * n, -1.0, 1.0));
}

WORKLOAD("kernels/red-black", {402, 2402, 9002}, R"(
    kernel void relax(global float* u, global const float* source, int n, int colour) {
        int y = get_global_id(1) + 1, x = 2 * get_global_id(0) + 1 + ((y + colour) & 1), i = y * n + x;
        u[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + source[i]);
    })") {
    const auto grid = job.counters<float>(n * n);
    const auto source = job.floats(n * n);
    for (const int colour : {0, 1})
        job.launch("relax", {{(n - 2) / 2, n - 2}}, grid, source, n, colour);
}

WORKLOAD("kernels/advect-bilinear", {200, 1200, 6000}, R"(
    kernel void advect(global float2* out, global const float2* velocity, int n, float dt) {
        int2 cell = (int2)(get_global_id(0), get_global_id(1));
        float2 from = clamp(convert_float2(cell) - dt * velocity[cell.y * n + cell.x], 0.0f, n - 1.001f);
        int2 low = convert_int2(from);
        float2 t = from - convert_float2(low);
        global const float2* p = velocity + low.y * n + low.x;
        out[cell.y * n + cell.x] = mix(mix(p[0], p[1], t.x), mix(p[n], p[n + 1], t.x), t.y);
    })") {
    job.launch("advect", {{n, n}, {8, 8}}, job.output<float>(2 * n * n, 1e-3), job.floats(2 * n * n), n, 2.5F);
}

WORKLOAD("kernels/mesh-flux", {8000, 300000, 6000000}, R"(
    kernel void flux(global float* out, global const float* state, global const int* faces, global const float* normals,
                     int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        float density = 2 + state[i], mass = 0;
        float3 momentum = (float3)(state[n + i], state[2 * n + i], state[3 * n + i]), force = 0;
        for (int f = 0; f < 4; ++f) {
            int other = faces[f * n + i];
            float3 normal = (float3)(normals[f * n + i], normals[(4 + f) * n + i], normals[(8 + f) * n + i]);
            if (other >= 0) {
                float3 across = (float3)(state[n + other], state[2 * n + other], state[3 * n + other]);
                float speed = length(normal) * (length(momentum) / density + length(across) / (2 + state[other]));
                mass += 0.5f * dot(normal, momentum + across) - speed * (state[i] - state[other]);
                force += speed * (across - momentum);
            } else {
                force += normal * density;
            }
        }
        out[i] = mass; out[n + i] = force.x; out[2 * n + i] = force.y; out[3 * n + i] = force.z;
    })") {
    std::vector<int> faces(4 * n);
    for (size_t i = 0; i < faces.size(); ++i)
        faces[i] = job.random().chance(0.03) ? -1 : static_cast<int>((i + job.random().between<size_t>(1, 300)) % n);
    job.launch("flux", {{roundUp(n, 192)}, {192}}, job.output<float>(4 * n), job.floats(4 * n), job.input(faces),
               job.floats(12 * n), n);
}

WORKLOAD("kernels/binomial-tree", {16, 256, 16384}, R"(
    kernel void price(global float4* out, global const float4* in, local float4* a, local float4* b, int steps) {
        int lid = get_local_id(0);
        float4 spot = 20 + 5 * in[get_group_id(0)];
        a[lid] = fmax(spot * exp(0.02f * (2 * lid - steps)) - 20, 0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = steps; j > 0; j -= 2) {
            if (lid < j) b[lid] = 0.499f * a[lid] + 0.5f * a[lid + 1];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < j - 1) a[lid] = 0.499f * b[lid] + 0.5f * b[lid + 1];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lid == 0) out[get_group_id(0)] = a[0];
    })") {
    job.launch("price", {{n * 255}, {255}}, job.output<float>(4 * n), job.floats(4 * n), Local{4 * kilo},
               Local{4 * kilo}, 254);
}

WORKLOAD("kernels/spin-matrices", {4 * kilo, 128 * kilo, 4 * mega}, R"(
    typedef struct { float2 e[3][3]; } Matrix;
    float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
    kernel void multiply(global Matrix* c, global const Matrix* a, global const Matrix* b) {
        size_t site = get_global_id(0);
        for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j) {
                float2 sum = 0;
                for (int k = 0; k < 3; ++k) sum += times(a[site].e[i][k], b[site].e[k][j]);
                c[site].e[i][j] = sum;
            }
    })") {
    job.launch("multiply", {{n}, {128}}, job.output<float>(18 * n), job.floats(18 * n), job.floats(18 * n));
}

} // namespace
} // namespace bench
