// Dense and sparse linear algebra.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/matmul-naive", {192, 640, 2560}, R"(
    kernel void matmul(global float* c, global const float* a, global const float* b, int n) {
        int column = get_global_id(0), row = get_global_id(1);
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    })") {
    job.launch("matmul", {{n, n}, {16, 16}}, job.output<float>(n * n), job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/matmul-local", {192, 640, 2560}, R"(
    #define TILE 16
    kernel void matmul(global float* c, global const float* a, global const float* b, int n) {
        local float tile_a[TILE][TILE], tile_b[TILE][TILE];
        int x = get_local_id(0), y = get_local_id(1);
        int column = get_global_id(0), row = get_global_id(1);
        float sum = 0;
        for (int start = 0; start < n; start += TILE) {
            tile_a[y][x] = a[row * n + start + x];
            tile_b[y][x] = b[(start + y) * n + column];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < TILE; ++k)
                sum += tile_a[y][k] * tile_b[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[row * n + column] = sum;
    })") {
    job.launch("matmul", {{n, n}, {16, 16}}, job.output<float>(n * n), job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/matmul-registers", {192, 768, 3072}, R"(
    #define TILE 64
    #define DEPTH 16
    #define WORK 4
    kernel __attribute__((reqd_work_group_size(16, 16, 1)))
    void matmul(global float* c, global const float* a, global const float* b, int n) {
        local float tile_a[DEPTH][TILE], tile_b[DEPTH][TILE];
        int x = get_local_id(0), y = get_local_id(1);
        int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
        float sums[WORK][WORK] = {{0}};
        for (int start = 0; start < n; start += DEPTH) {
            for (int w = 0; w < WORK; ++w) {
                tile_a[x][y + 16 * w] = a[(top + y + 16 * w) * n + start + x];
                tile_b[y][x + 16 * w] = b[(start + y) * n + left + x + 16 * w];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < DEPTH; ++k)
                for (int i = 0; i < WORK; ++i)
                    for (int j = 0; j < WORK; ++j)
                        sums[i][j] = mad(tile_a[k][y + 16 * i], tile_b[k][x + 16 * j], sums[i][j]);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int i = 0; i < WORK; ++i)
            for (int j = 0; j < WORK; ++j)
                c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
    })") {
    job.launch("matmul", {{n / 4, n / 4}, {16, 16}}, job.output<float>(n * n), job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/syrk-double", {125, 500, 2000}, R"(
    kernel void syrk(global double* c, global const double* a, double alpha, int n) {
        int j = get_global_id(0), i = get_global_id(1);
        if (i < n && j < n) {
            double sum = 0;
            for (int k = 0; k < n; ++k)
                sum += a[i * n + k] * a[j * n + k];
            c[i * n + j] = alpha * sum;
        }
    })") {
    job.require("cl_khr_fp64");
    job.launch("syrk", {{roundUp(n, 32), roundUp(n, 8)}, {32, 8}}, job.output<double>(n * n, 1e-12),
               job.input(n * n, -1.0, 1.0), 1.5, n);
}

WORKLOAD("kernels/gemv-rows", {400, 4000, 12000}, R"(
    kernel void gemv(global float* y, global const float* a, global const float* x, int n) {
        int row = get_global_id(0);
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += a[row * n + k] * x[k];
        y[row] = sum;
    })") {
    job.launch("gemv", {{n}}, job.output<float>(n), job.floats(n * n), job.floats(n), n);
}

WORKLOAD("kernels/gemv-groups", {512, 4096, 12288}, R"(
    kernel void gemv(global float* y, global const float* a, global const float* x, local float* partial, int n) {
        int row = get_group_id(0), lid = get_local_id(0);
        float sum = 0;
        for (int k = lid; k < n; k += get_local_size(0))
            sum += a[row * n + k] * x[k];
        partial[lid] = sum;
        for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < stride) partial[lid] += partial[lid + stride];
        }
        if (lid == 0) y[row] = partial[0];
    })") {
    job.launch("gemv", {{n * 64}, {64}}, job.output<float>(n), job.floats(n * n), job.floats(n),
               Local{64 * sizeof(float)}, n);
}

/// Columns near the diagonal, as a mesh gives.
int nearbyColumn(Job& job, size_t row, size_t n) {
    return static_cast<int>((row + job.random().between<size_t>(0, 2000)) % n);
}

WORKLOAD("kernels/spmv-csr", {5001, 500001, 5000001}, R"(
    kernel void spmv(global float* y, global const int* starts, global const int* columns, global const float* values,
                     global const float* x, int n) {
        int row = get_global_id(0);
        if (row >= n) return;
        float sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    })") {
    std::vector<int> starts{0};
    std::vector<int> columns;
    for (size_t row = 0; row < n; ++row) {
        for (int count = job.random().between(2, 24); count > 0; --count)
            columns.push_back(nearbyColumn(job, row, n));
        starts.push_back(static_cast<int>(columns.size()));
    }
    job.launch("spmv", {{roundUp(n, 128)}, {128}}, job.output<float>(n), job.input(starts), job.input(columns),
               job.floats(columns.size()), job.floats(n), n);
}

WORKLOAD("kernels/spmv-ell", {8 * kilo, 512 * kilo, 4 * mega}, R"(
    kernel void spmv(global float* y, global const int* columns, global const float* values, global const float* x,
                     int n, int width) {
        int row = get_global_id(0);
        float sum = 0;
        for (int k = 0; k < width; ++k) {
            int column = columns[k * n + row];
            if (column >= 0) sum += values[k * n + row] * x[column];
        }
        y[row] = sum;
    })") {
    constexpr size_t width = 12;
    std::vector<int> columns(n * width, -1);
    for (size_t row = 0; row < n; ++row)
        for (auto k = job.random().between<size_t>(7, width); k-- > 0;)
            columns[(k * n) + row] = nearbyColumn(job, row, n);
    job.launch("spmv", {{n}}, job.output<float>(n), job.input(columns), job.floats(n * width), job.floats(n), n, width);
}

} // namespace
} // namespace bench
