// Filters and codecs for pictures and signals.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/resize-rgb", {200, 1200, 6000}, R"(
    kernel void resize(global uchar* out, global const uchar* in, int n, int source, float ratio) {
        int x = get_global_id(0), y = get_global_id(1);
        float u = x * ratio, v = y * ratio;
        int left = u, top = v, right = min(left + 1, source - 1), bottom = min(top + 1, source - 1);
        u -= left; v -= top;
        float3 a = convert_float3(vload3(top * source + left, in)), b = convert_float3(vload3(top * source + right, in));
        float3 c = convert_float3(vload3(bottom * source + left, in)),
               d = convert_float3(vload3(bottom * source + right, in));
        vstore3(convert_uchar3_sat_rte(mix(mix(a, b, u), mix(c, d, u), v)), y * n + x, out);
    })") {
    const size_t source = n * 3 / 4;
    job.launch("resize", {{n, n}}, job.output<cl_uchar>(3 * n * n), job.bits<cl_uchar>(3 * source * source), n, source,
               0.75F);
}

WORKLOAD("kernels/demosaic", {256, 2048, 8192}, R"(
    #define AT(dx, dy) raw[(y + dy) * (n + 2) + x + dx + n + 3]
    kernel void demosaic(global ushort4* out, global const ushort* raw, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        uint own = AT(0, 0), across = (AT(-1, 0) + AT(1, 0)) / 2, down = (AT(0, -1) + AT(0, 1)) / 2;
        uint corners = (AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1)) / 4;
        uint3 colour;
        switch ((y & 1) * 2 + (x & 1)) {
        case 0: colour = (uint3)(own, (across + down) / 2, corners); break;
        case 1: colour = (uint3)(across, own, down); break;
        case 2: colour = (uint3)(down, own, across); break;
        default: colour = (uint3)(corners, (across + down) / 2, own);
        }
        out[y * n + x] = (ushort4)(convert_ushort3(colour), 65535);
    })") {
    job.launch("demosaic", {{n, n}, {32, 8}}, job.output<cl_ushort>(4 * n * n), job.bits<cl_ushort>((n + 2) * (n + 2)),
               n);
}

WORKLOAD("kernels/bilateral-rgba", {64, 320, 3072}, R"(
    kernel void smooth(global uchar4* out, global const uchar4* in, int n, int radius, float sigma) {
        int x = get_global_id(0), y = get_global_id(1);
        float4 centre = convert_float4(in[y * n + x]), sum = 0;
        float total = 0;
        for (int v = max(y - radius, 0); v <= min(y + radius, n - 1); ++v)
            for (int u = max(x - radius, 0); u <= min(x + radius, n - 1); ++u) {
                float4 other = convert_float4(in[v * n + u]), d = other - centre;
                float weight = exp(-((u - x) * (u - x) + (v - y) * (v - y)) / 8.0f - dot(d.xyz, d.xyz) / sigma);
                sum += weight * other;
                total += weight;
            }
        out[y * n + x] = convert_uchar4_sat(sum / total + 0.5f);
    })") {
    job.launch("smooth", {{n, n}, {16, 16}}, job.output<cl_uchar>(4 * n * n, 1e-3), job.bits<cl_uchar>(4 * n * n), n, 2,
               9000.0F);
}

WORKLOAD("kernels/recursive-blur", {192, 1280, 8192}, R"(
    kernel void blur(global float4* out, global const uchar4* in, int n, float keep) {
        int x = get_global_id(0);
        float4 last = 0;
        for (int y = 0; y < n; ++y) out[y * n + x] = last = mix(convert_float4(in[y * n + x]), last, keep);
        for (int y = n - 1; y >= 0; --y) out[y * n + x] = last = mix(out[y * n + x], last, keep);
    })") {
    job.launch("blur", {{n}, {64}}, job.output<float>(4 * n * n), job.bits<cl_uchar>(4 * n * n), n, 0.7F);
}

WORKLOAD("kernels/tone-curve", {128 * kilo, 4 * mega, 128 * mega}, R"(
    kernel void map(global uchar* out, global const uchar* in, constant uchar* curve) {
        out[get_global_id(0)] = curve[in[get_global_id(0)]];
    })") {
    job.launch("map", {{n}}, job.output<cl_uchar>(n), job.bits<cl_uchar>(n), job.bits<cl_uchar>(256));
}

WORKLOAD("kernels/back-project", {64, 256, 2048}, R"(
    kernel void project(global float* slice, global const float* rays, constant float2* angles, int count, int n) {
        float x = get_global_id(0) - n / 2.0f, y = get_global_id(1) - n / 2.0f, sum = 0;
        for (int a = 0; a < count; ++a) {
            float t = x * angles[a].x + y * angles[a].y + n / 2.0f, whole = floor(t);
            if (t >= 0 && t < n - 1) sum += mix(rays[a * n + (int)whole], rays[a * n + (int)whole + 1], t - whole);
        }
        slice[get_global_id(1) * n + get_global_id(0)] = sum;
    })") {
    std::vector<float> angles(128);
    for (float& component : angles)
        component = static_cast<float>(job.random().between(-48, 48)) / 64;
    job.launch("project", {{n, n}, {16, 16}}, job.output<float>(n * n), job.floats(64 * n), job.input(angles), 64, n);
}

WORKLOAD("kernels/decimate", {8 * kilo, 256 * kilo, 8 * mega}, R"(
    kernel void decimate(global float2* out, global const float2* in, constant float* taps, int count, int factor) {
        float2 sum = 0;
        for (int k = 0; k < count; ++k) sum += taps[k] * in[get_global_id(0) * factor + k];
        out[get_global_id(0)] = sum;
    })") {
    job.launch("decimate", {{n}}, job.output<float>(2 * n), job.floats((10 * n) + 128), job.floats(63), 63, 5);
}

WORKLOAD("kernels/base-64", {32 * kilo, 2 * mega, 32 * mega}, R"(
    uchar letter(uint v) { return v < 26 ? 'A' + v : v < 52 ? 'a' + v - 26 : v < 62 ? '0' + v - 52 : v == 62 ? '+' : '/'; }
    kernel void encode(global uchar* out, global const uchar* in) {
        size_t i = get_global_id(0);
        uint word = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
        for (int k = 0; k < 4; ++k) out[4 * i + k] = letter(word >> (18 - 6 * k) & 63);
    })") {
    job.launch("encode", {{n}, {256}}, job.output<cl_uchar>(4 * n), job.bits<cl_uchar>(3 * n));
}

WORKLOAD("kernels/march-noise", {48, 192, 2048}, R"(
    float scene(float3 p) {
        float3 cell = fabs(p - 2 * floor(p / 2) - 1) - 0.35f;
        return fmin(length(fmax(cell, 0.0f)) - 0.1f, p.y + 1 + 0.1f * sin(3 * p.x));
    }
    kernel void march(global float* depth, int n) {
        float3 ray = normalize((float3)(get_global_id(0) - n / 2.0f, get_global_id(1) - n / 2.0f, n));
        float t = 0;
        for (int step = 0; step < 48 && t < 20; ++step) {
            float room = scene(t * ray);
            if (room < 0.002f) break;
            t += room;
        }
        depth[get_global_id(1) * n + get_global_id(0)] = fmin(t, 20);
    })") {
    job.launch("march", {{n, n}, {8, 8}}, job.output<float>(n * n, 2e-2), n);
}

} // namespace
} // namespace bench
