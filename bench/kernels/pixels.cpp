// 8- and 16-bit pixels in buffers, and images.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/rgb-to-grey", {200000, 8000000, 128000000}, R"(
    kernel void grey(global uchar* out, global const uchar* rgb) {
        int i = get_global_id(0);
        out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
    })") {
    job.launch("grey", {{n}}, job.output<cl_uchar>(n), job.bits<cl_uchar>(3 * n));
}

WORKLOAD("kernels/alpha-blend", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void blend(global uchar4* out, global const uchar4* front, global const uchar4* back) {
        int i = get_global_id(0);
        ushort4 a = convert_ushort4(front[i]), b = convert_ushort4(back[i]);
        out[i] = convert_uchar4_sat((a * a.w + b * (ushort)(255 - a.w)) / (ushort)255);
    })") {
    job.launch("blend", {{n}, {256}}, job.output<cl_uchar>(4 * n), job.bits<cl_uchar>(4 * n),
               job.bits<cl_uchar>(4 * n));
}

WORKLOAD("kernels/sobel-8-bit", {427, 2561, 10001}, R"(
    kernel void sobel(global uchar* out, global const uchar* in, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
        global const uchar* p = in + y * n + x;
        int across = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
        int down = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
        out[y * n + x] = convert_uchar_sat((abs(across) + abs(down)) / 4);
    })") {
    job.launch("sobel", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, job.output<cl_uchar>(n * n),
               job.bits<cl_uchar>(n * n), n);
}

WORKLOAD("kernels/median-16-bit", {256, 1536, 8192}, R"(
    kernel void median(global ushort* out, global const ushort* in, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        ushort window[9];
        for (int k = 0; k < 9; ++k)
            window[k] = in[clamp(y + k / 3 - 1, 0, n - 1) * n + clamp(x + k % 3 - 1, 0, n - 1)];
        for (int i = 0; i < 5; ++i)
            for (int j = i + 1; j < 9; ++j) {
                ushort low = min(window[i], window[j]);
                window[j] = max(window[i], window[j]);
                window[i] = low;
            }
        out[y * n + x] = window[4];
    })") {
    job.launch("median", {{n, n}, {32, 4}}, job.output<cl_ushort>(n * n), job.bits<cl_ushort>(n * n), n);
}

WORKLOAD("kernels/block-match", {128, 512, 4096}, R"(
    kernel void match(global uint* best, global const uchar* now, global const uchar* before, int n) {
        int x = get_global_id(0) * 8, y = get_global_id(1) * 8;
        uint least = ~0u;
        for (int shift = 0; shift < 64; ++shift) {
            uint sum = 0;
            for (int row = 0; row < 8; ++row)
                for (int column = 0; column < 8; ++column)
                    sum += abs_diff(now[(y + row) * n + x + column],
                                    before[(y + row + shift / 8) * (n + 8) + x + column + shift % 8]);
            least = min(least, sum << 8 | shift);
        }
        best[get_global_id(1) * get_global_size(0) + get_global_id(0)] = least;
    })") {
    job.launch("match", {{n / 8, n / 8}}, job.output<cl_uint>(n * n / 64), job.bits<cl_uchar>(n * n),
               job.bits<cl_uchar>((n + 8) * (n + 8)), n);
}

WORKLOAD("kernels/image-8-bit", {256, 1024, 8192}, R"(
    kernel void copy(global uchar* out, read_only image2d_t image, sampler_t sampler) {
        int x = get_global_id(0), y = get_global_id(1);
        out[y * get_image_width(image) + x] = read_imageui(image, sampler, (int2)(x, y)).x;
    })") {
    const auto image = job.inputImage({CL_R, CL_UNSIGNED_INT8}, n, n);
    const host::Sampler sampler = job.keep(job.device().sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
    job.launch("copy", {{n, n}}, job.output<cl_uchar>(n * n), image, sampler);
}

WORKLOAD("kernels/image-sharpen", {192, 1024, 6144}, R"(
    constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void sharpen(write_only image2d_t out, read_only image2d_t in) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx)
                sum += read_imagef(in, edge, at + (int2)(dx, dy));
        write_imagef(out, at, 2 * read_imagef(in, edge, at) - sum / 9);
    })") {
    job.launch("sharpen", {{n, n}, {16, 16}}, job.outputImage(n, n, 0.01),
               job.inputImage({CL_RGBA, CL_UNORM_INT8}, n, n));
}

WORKLOAD("kernels/image-rotate-linear", {200, 1200, 6000}, R"(
    constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    kernel void turn(write_only image2d_t out, read_only image2d_t in, float sine, float cosine) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 p = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out)) - 0.5f;
        write_imagef(out, at, read_imagef(in, smooth, (float2)(cosine * p.x - sine * p.y, sine * p.x + cosine * p.y) + 0.5f));
    })") {
    job.launch("turn", {{n, n}}, job.outputImage(n, n, 0.02), job.inputImage({CL_RGBA, CL_UNORM_INT8}, n, n), 0.6F,
               0.8F);
}

WORKLOAD("kernels/image-volume-linear", {48, 160, 512}, R"(
    constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    kernel void project(global float* out, read_only image3d_t volume, int n) {
        float4 at = (float4)(get_global_id(0), get_global_id(1), 0, 0);
        float sum = 0;
        for (int step = 0; step < n; ++step, at += (float4)(0.125f, -0.0625f, 0.875f, 0))
            sum += read_imagef(volume, smooth, at).x;
        out[get_global_id(1) * n + get_global_id(0)] = sum;
    })") {
    job.launch("project", {{n, n}, {8, 8}}, job.output<float>(n * n, 5e-3), job.inputImage({CL_R, CL_FLOAT}, n, n, n),
               n);
}

} // namespace
} // namespace bench
