// Kernels that the compiler was not tuned on. They show how well the figures for the others carry over.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("held-out/reaction-diffusion", {200, 1400, 8000}, R"(
    kernel void react(global float2* next, global const float2* now, int n, float feed, float kill) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x >= n || y >= n) return;
        float2 here = now[y * n + x], spread = -here;
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx)
                if (dx != 0 || dy != 0)
                    spread += (dx * dy == 0 ? 0.2f : 0.05f) * now[(y + dy + n) % n * n + (x + dx + n) % n];
        float turnover = here.x * here.y * here.y;
        next[y * n + x] = here + (float2)(spread.x - turnover + feed * (1 - here.x),
                                          0.5f * spread.y + turnover - (feed + kill) * here.y);
    })") {
    job.launch("react", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, job.output<float>(2 * n * n),
               job.floats(2 * n * n), n, 0.055F, 0.062F);
}

WORKLOAD("held-out/rotary-embedding", {64, 2048, 32768}, R"(
    kernel void turn(global float* out, global const float* in, int width, float base) {
        int pair = get_global_id(0), head = get_global_id(1), token = get_global_id(2);
        int at = (token * get_global_size(1) + head) * width + pair;
        float angle = token % 128 * pow(base, -2.0f * pair / width), c = cos(angle), s = sin(angle);
        float a = in[at], b = in[at + width / 2];
        out[at] = a * c - b * s;
        out[at + width / 2] = a * s + b * c;
    })") {
    job.launch("turn", {{32, 16, n}}, job.output<float>(1024 * n), job.floats(1024 * n), 64, 10000.0F);
}

WORKLOAD("held-out/point-in-polygon", {16 * kilo, 512 * kilo, 16 * mega}, R"(
    kernel void contains(global uchar* inside, global const int2* points, global const int2* corners, int count) {
        int2 p = points[get_global_id(0)];
        bool odd = false;
        for (int i = 0, j = count - 1; i < count; j = i++) {
            int2 a = corners[i], b = corners[j];
            if ((a.y > p.y) != (b.y > p.y)) {
                int side = (b.x - a.x) * (p.y - a.y) - (p.x - a.x) * (b.y - a.y);
                if ((side > 0) == (b.y > a.y)) odd = !odd;
            }
        }
        inside[get_global_id(0)] = odd;
    })") {
    job.launch("contains", {{n}, {128}}, job.output<cl_uchar>(n), job.input(2 * n, 0, 9999), job.input(2 * 48, 0, 9999),
               48);
}

WORKLOAD("held-out/block-compression", {256, 2048, 8192}, R"(
    kernel void compress(global uint2* blocks, global const uchar4* pixels, int n) {
        int bx = get_global_id(0), by = get_global_id(1);
        int3 texel[16], low = 255, high = 0;
        for (int k = 0; k < 16; ++k) {
            texel[k] = convert_int3(pixels[(by * 4 + k / 4) * n + bx * 4 + k % 4].xyz);
            low = min(low, texel[k]);
            high = max(high, texel[k]);
        }
        int3 axis = high - low;
        int reach = axis.x * axis.x + axis.y * axis.y + axis.z * axis.z;
        uint picks = 0;
        for (int k = 0; k < 16; ++k) {
            int3 part = (texel[k] - low) * axis;
            int along = 6 * (part.x + part.y + part.z);
            picks |= (uint)((along > reach) + (along > 3 * reach) + (along > 5 * reach)) << 2 * k;
        }
        uint ends = low.x >> 3 | low.y >> 2 << 5 | low.z >> 3 << 11;
        ends |= (uint)(high.x >> 3 | high.y >> 2 << 5 | high.z >> 3 << 11) << 16;
        blocks[by * (n / 4) + bx] = (uint2)(ends, picks);
    })") {
    job.launch("compress", {{n / 4, n / 4}, {8, 8}}, job.output<cl_uint>(n * n / 8), job.bits<cl_uint>(n * n), n);
}

WORKLOAD("held-out/jump-flood", {200, 1500, 8000}, R"(
    kernel void flood(global short2* next, global const short2* now, int n, int jump) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        short2 best = -1;
        int least = INT_MAX;
        for (int k = 0; k < 9; ++k) {
            int2 other = at + jump * (int2)(k % 3 - 1, k / 3 - 1);
            if (any(other < 0) || any(other >= n)) continue;
            short2 seed = now[other.y * n + other.x];
            if (seed.x < 0) continue;
            int2 gap = convert_int2(seed) - at;
            int far = gap.x * gap.x + gap.y * gap.y;
            if (far < least) { least = far; best = seed; }
        }
        next[at.y * n + at.x] = best;
    })") {
    job.launch("flood", {{n, n}}, job.output<cl_short>(2 * n * n), job.input<cl_short>(2 * n * n, -500, 1500), n, 16);
}

WORKLOAD("held-out/kalman-batch", {1000, 16000, 1000000}, R"(
    kernel void track(global double* out, global const double* readings, int n, int steps) {
        int i = get_global_id(0);
        if (i >= n) return;
        double place = 0, speed = 0, pp = 1, ps = 0, ss = 1;
        for (int t = 0; t < steps; ++t) {
            place += 0.1 * speed;
            pp += 0.1 * (2 * ps + 0.1 * ss) + 0.01;
            ps += 0.1 * ss;
            ss += 0.01;
            double reading = readings[t * n + i];
            if (reading < -0.8) continue;
            double surprise = reading - place, placeGain = pp / (pp + 0.25), speedGain = ps / (pp + 0.25);
            place += placeGain * surprise;
            speed += speedGain * surprise;
            ss -= speedGain * ps;
            ps *= 1 - placeGain;
            pp *= 1 - placeGain;
        }
        vstore2((double2)(place, speed), i, out);
    })") {
    job.require("cl_khr_fp64");
    job.launch("track", {{roundUp(n, 64)}, {64}}, job.output<double>(2 * n, 1e-10), job.input(64 * n, -1.0, 1.0), n,
               64);
}

WORKLOAD("held-out/sliding-correlation", {4 * kilo, 128 * kilo, 8 * mega}, R"(
    kernel void correlate(global float* out, global const float* signal, constant float* pattern, int length,
                          local float* window) {
        int lid = get_local_id(0), size = get_local_size(0), first = get_group_id(0) * size;
        for (int k = lid; k < size + length; k += size) window[k] = signal[first + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0, squares = 0, match = 0;
        for (int k = 0; k < length; ++k) {
            float value = window[lid + k];
            sum += value;
            squares += value * value;
            match += value * pattern[k];
        }
        out[first + lid] = match * rsqrt(squares - sum * sum / length);
    })") {
    job.launch("correlate", {{n}, {256}}, job.output<float>(n), job.floats(n + 100), job.floats(100), 100,
               Local{4 * size_t{356}});
}

WORKLOAD("held-out/morton-codes", {30000, 2000000, 50000000}, R"(
    uint spread(uint v) {
        v = v * 0x00010001u & 0xFF0000FFu;
        v = v * 0x00000101u & 0x0F00F00Fu;
        v = v * 0x00000011u & 0xC30C30C3u;
        return v * 0x00000005u & 0x49249249u;
    }
    kernel void encode(global uint2* keys, global const float* points, uint n) {
        size_t i = get_global_id(0);
        if (i >= n) return;
        uint3 cell = convert_uint3(clamp((vload3(i, points) + 1) * 512, 0.0f, 1023.0f));
        keys[i] = (uint2)(spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z), i);
    })") {
    job.launch("encode", {{roundUp(n, 128)}, {128}}, job.output<cl_uint>(2 * n), job.floats(3 * n), n);
}

WORKLOAD("held-out/column-moments", {256, 16384, 262144}, R"(
    kernel void moments(global float2* out, global const float* table, int rows, int columns) {
        local float2 parts[8][32];
        int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0);
        float2 sums = 0;
        for (int row = get_group_id(1) * 128 + y; row < min(rows, (int)get_group_id(1) * 128 + 128); row += 8) {
            float value = table[row * columns + column];
            sums += (float2)(value, value * value);
        }
        parts[y][x] = sums;
        for (int stride = 4; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (y < stride) parts[y][x] += parts[y + stride][x];
        }
        if (y == 0) out[get_group_id(1) * columns + column] = parts[0][x];
    })") {
    job.launch("moments", {{320, n / 16}, {32, 8}}, job.output<float>(5 * n), job.floats(320 * n), n, 320);
}

WORKLOAD("held-out/image-normals", {192, 1280, 6144}, R"(
    constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void shade(write_only image2d_t out, read_only image2d_t heights, float4 light) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float east = read_imagef(heights, edge, at + (int2)(1, 0)).x - read_imagef(heights, edge, at - (int2)(1, 0)).x;
        float south = read_imagef(heights, edge, at + (int2)(0, 1)).x - read_imagef(heights, edge, at - (int2)(0, 1)).x;
        float3 normal = normalize((float3)(-east, -south, 0.5f));
        write_imagef(out, at, (float4)(0.5f + 0.5f * normal, fmax(dot(normal, light.xyz), 0.0f)));
    })") {
    // A driver may write a byte 0.6 of a step off, and so differ from another in a tenth of them.
    job.launch("shade", {{n, n}, {16, 16}}, job.outputImage(n, n, 0.01), job.inputImage({CL_R, CL_FLOAT}, n, n),
               cl_float4{{0.48F, 0.6F, 0.64F, 0}});
}

} // namespace
} // namespace bench
