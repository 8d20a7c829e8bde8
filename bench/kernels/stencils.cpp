// Stencils and convolutions.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/convolve-7x7", {256, 1024, 4096}, R"(
    kernel void convolve(global float* out, global const float* in, constant float* weights, int width, int height) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int dy = -3; dy <= 3; ++dy)
            for (int dx = -3; dx <= 3; ++dx)
                sum += weights[(dy + 3) * 7 + dx + 3] *
                       in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        out[y * width + x] = sum;
    })") {
    job.launch("convolve", {{n, n}, {16, 16}}, job.output<float>(n * n), job.floats(n * n), job.floats(49), n, n);
}

WORKLOAD("kernels/blur-separable", {250, 1500, 6000}, R"(
    kernel void blur(global float* out, global const float* in, constant float* weights, int radius, int n, int2 step) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int k = -radius; k <= radius; ++k) {
            int sx = min(max(x + k * step.x, 0), n - 1), sy = min(max(y + k * step.y, 0), n - 1);
            sum += weights[k + radius] * in[sy * n + sx];
        }
        out[y * n + x] = sum;
    })") {
    const auto weights = job.floats(11);
    const auto between = job.scratch<float>(n * n);
    job.launch("blur", {{n, n}}, between, job.floats(n * n), weights, 5, n, cl_int2{{1, 0}});
    job.launch("blur", {{n, n}}, job.output<float>(n * n), between, weights, 5, n, cl_int2{{0, 1}});
}

WORKLOAD("kernels/heat-3d", {42, 202, 450}, R"(
    kernel void heat(global double* next, global const double* now, int n) {
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
        int i = (z * n + y) * n + x;
        next[i] = 0.4 * now[i] + 0.1 * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] + now[i - n * n] + now[i + n * n]);
    })") {
    job.require("cl_khr_fp64");
    job.launch("heat", {{roundUp(n, 32), roundUp(n, 4), n}, {32, 4, 1}}, job.output<double>(n * n * n, 1e-12),
               job.input(n * n * n, 0.0, 1.0), n);
}

WORKLOAD("kernels/life-periodic", {400, 2000, 10000}, R"(
    kernel void life(global uchar* next, global const uchar* now, int width, int height) {
        int x = get_global_id(0), y = get_global_id(1);
        int neighbours = 0;
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx)
                if (dx != 0 || dy != 0)
                    neighbours += now[(y + dy + height) % height * width + (x + dx + width) % width];
        next[y * width + x] = neighbours == 3 || (neighbours == 2 && now[y * width + x]);
    })") {
    job.launch("life", {{n, n}}, job.output<cl_uchar>(n * n), job.input<cl_uchar>(n * n, 0, 1), n, n);
}

WORKLOAD("kernels/lattice-boltzmann", {128, 1024, 4096}, R"(
    constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    constant float w[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    kernel void collide(global float* next, global const float* now, float omega, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        float f[9], density = 0, ux = 0, uy = 0;
        for (int k = 0; k < 9; ++k) {
            int sx = x - cx[k], sy = y - cy[k];
            sx = sx < 0 ? n - 1 : sx == n ? 0 : sx;
            sy = sy < 0 ? n - 1 : sy == n ? 0 : sy;
            f[k] = now[(k * n + sy) * n + sx];
            density += f[k]; ux += cx[k] * f[k]; uy += cy[k] * f[k];
        }
        ux /= density; uy /= density;
        for (int k = 0; k < 9; ++k) {
            float u = 3 * (cx[k] * ux + cy[k] * uy);
            float equilibrium = w[k] * density * (1 + u + 0.5f * u * u - 1.5f * (ux * ux + uy * uy));
            next[(k * n + y) * n + x] = f[k] + omega * (equilibrium - f[k]);
        }
    })") {
    job.launch("collide", {{n, n}, {64, 1}}, job.output<float>(9 * n * n), job.input(9 * n * n, 0.1F, 0.2F), 1.7F, n);
}

WORKLOAD("kernels/stencil-local-halo", {256, 2048, 8192}, R"(
    kernel void smooth(global float* out, global const float* in, int n) {
        local float tile[20][20];
        int lx = get_local_id(0), ly = get_local_id(1);
        int left = get_group_id(0) * 16 - 2, top = get_group_id(1) * 16 - 2;
        for (int y = ly; y < 20; y += 16)
            for (int x = lx; x < 20; x += 16)
                tile[y][x] = in[clamp(top + y, 0, n - 1) * n + clamp(left + x, 0, n - 1)];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int dy = 0; dy < 5; ++dy)
            for (int dx = 0; dx < 5; ++dx)
                sum += tile[ly + dy][lx + dx];
        out[get_global_id(1) * n + get_global_id(0)] = sum / 25;
    })") {
    job.launch("smooth", {{n, n}, {16, 16}}, job.output<float>(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/convolution-layer", {28, 112, 448}, R"(
    kernel void layer(global float* out, global const float* in, global const float* weights, int channels, int n) {
        int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
        float sum = 0;
        for (int c = 0; c < channels; ++c)
            for (int ky = 0; ky < 3; ++ky)
                for (int kx = 0; kx < 3; ++kx) {
                    int sx = x + kx - 1, sy = y + ky - 1;
                    if (sx >= 0 && sx < n && sy >= 0 && sy < n)
                        sum += in[(c * n + sy) * n + sx] * weights[((filter * channels + c) * 3 + ky) * 3 + kx];
                }
        out[(filter * n + y) * n + x] = fmax(sum, 0.0f);
    })") {
    constexpr size_t channels = 24;
    job.launch("layer", {{n, n, channels}}, job.output<float>(channels * n * n), job.floats(channels * n * n),
               job.floats(channels * channels * 9), channels, n);
}

} // namespace
} // namespace bench
