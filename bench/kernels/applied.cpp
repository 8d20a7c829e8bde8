// Steps of simulations, codecs and analyses, as applications have them.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/shallow-water", {250, 1500, 6000}, R"(
    float3 fluxAlong(float3 q) { return (float3)(q.y, q.y * q.y / q.x + 4.9f * q.x * q.x, q.y * q.z / q.x); }
    float3 stateAt(global const float* h, global const float* hu, global const float* hv, int i) {
        return (float3)(2 + h[i], hu[i], hv[i]);
    }
    kernel void step_once(global float* out, global const float* h, global const float* hu, global const float* hv, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x >= n || y >= n) return;
        float3 west = stateAt(h, hu, hv, y * n + max(x - 1, 0)), east = stateAt(h, hu, hv, y * n + min(x + 1, n - 1));
        float3 north = stateAt(h, hu, hv, max(y - 1, 0) * n + x), south = stateAt(h, hu, hv, min(y + 1, n - 1) * n + x);
        float3 next = 0.25f * (west + east + north + south) - 0.05f * (fluxAlong(east) - fluxAlong(west)) -
                      0.05f * (fluxAlong(south.xzy) - fluxAlong(north.xzy)).xzy;
        vstore3(next, y * n + x, out);
    })") {
    job.launch("step_once", {{roundUp(n, 16), roundUp(n, 16)}, {16, 16}}, job.output<float>(3 * n * n),
               job.floats(n * n), job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("kernels/depthwise-convolution", {28, 224, 896}, R"(
    kernel void convolve(global float* out, global const float* in, global const float* weights, int n, int size) {
        int x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2);
        float sum = 0;
        for (int i = 0; i < size; ++i)
            for (int j = 0; j < size; ++j) {
                int row = y + i - size / 2, column = x + j - size / 2;
                if (row >= 0 && row < n && column >= 0 && column < n)
                    sum += in[(channel * n + row) * n + column] * weights[(channel * size + i) * size + j];
            }
        out[(channel * n + y) * n + x] = clamp(sum, 0.0f, 6.0f);
    })") {
    job.launch("convolve", {{n, n, 48}}, job.output<float>(48 * n * n), job.floats(48 * n * n), job.floats(1200), n, 5);
}

WORKLOAD("kernels/stream-cipher", {4 * kilo, 128 * kilo, 4 * mega}, R"(
    #define QUARTER(a, b, c, d) x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 16u); x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 12u); \
                                x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 8u);  x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 7u);
    kernel void encrypt(global uint* out, global const uint* in, constant uint* key) {
        uint x[16], block = get_global_id(0);
        for (int i = 0; i < 16; ++i) x[i] = i == 12 ? block : key[i];
        for (int round = 0; round < 10; ++round) {
            QUARTER(0, 4, 8, 12) QUARTER(1, 5, 9, 13) QUARTER(2, 6, 10, 14) QUARTER(3, 7, 11, 15)
            QUARTER(0, 5, 10, 15) QUARTER(1, 6, 11, 12) QUARTER(2, 7, 8, 13) QUARTER(3, 4, 9, 14)
        }
        for (int i = 0; i < 16; ++i) out[block * 16 + i] = in[block * 16 + i] ^ (x[i] + (i == 12 ? block : key[i]));
    })") {
    job.launch("encrypt", {{n}, {128}}, job.output<cl_uint>(16 * n), job.bits<cl_uint>(16 * n), job.bits<cl_uint>(16));
}

WORKLOAD("kernels/local-binary-pattern", {320, 2048, 10240}, R"(
    constant int2 ring[8] = {(int2)(-1, -1), (int2)(0, -1), (int2)(1, -1), (int2)(1, 0),
                             (int2)(1, 1),   (int2)(0, 1),  (int2)(-1, 1), (int2)(-1, 0)};
    kernel void pattern(global uchar* out, global const uchar* in, int n) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        uchar code = 0;
        for (int k = 0; k < 8; ++k) {
            int2 other = clamp(at + ring[k], 0, n - 1);
            if (in[other.y * n + other.x] >= in[at.y * n + at.x]) code |= 1 << k;
        }
        out[at.y * n + at.x] = code;
    })") {
    job.launch("pattern", {{n, n}, {32, 8}}, job.output<cl_uchar>(n * n), job.bits<cl_uchar>(n * n), n);
}

WORKLOAD("kernels/pair-distances", {512, 3072, 32768}, R"(
    kernel void count(global uint* bins, global const float4* points, int n) {
        local uint own[32];
        if (get_local_id(0) < 32) own[get_local_id(0)] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = get_global_id(0);
        for (int j = i + 1; j < n; ++j) {
            float3 d = fabs(points[i].xyz - points[j].xyz);
            d = fmin(d, 2 - d);
            float reach = d.x + d.y + d.z;
            if (reach < 1) atomic_inc(&own[(int)(reach * 32)]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < 32) atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
    })") {
    job.launch("count", {{n}, {64}}, job.counters<cl_uint>(32), job.floats(4 * n), n);
}

WORKLOAD("kernels/best-path-step", {16, 256, 8192}, R"(
    kernel void advance(global float* scores, global int* from, global const float* before, global const float* moves,
                        local float* shared) {
        int states = get_local_size(0), state = get_local_id(0), best = 0;
        shared[state] = before[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        float top = -INFINITY;
        for (int previous = 0; previous < states; ++previous) {
            float score = shared[previous] + moves[previous * states + state];
            if (score > top) { top = score; best = previous; }
        }
        scores[get_global_id(0)] = top;
        from[get_global_id(0)] = best;
    })") {
    job.launch("advance", {{n * 192}, {192}}, job.output<float>(n * 192), job.output<int>(n * 192), job.floats(n * 192),
               job.floats(36864), Local{kilo});
}

WORKLOAD("kernels/great-circle", {16000, 1000000, 16000000}, R"(
    typedef struct { double latitude, longitude; } Place;
    kernel void distance_from(global double* out, global const Place* places, Place home, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        double north = sin((places[i].latitude - home.latitude) / 2), east = sin((places[i].longitude - home.longitude) / 2);
        out[i] = 12742 * asin(sqrt(north * north + cos(home.latitude) * cos(places[i].latitude) * east * east));
    })") {
    job.require("cl_khr_fp64");
    job.launch("distance_from", {{roundUp(n, 256)}, {256}}, job.output<double>(n, 1e-11), job.input(2 * n, -1.2, 1.2),
               cl_double2{{0.7, 0.1}}, n);
}

WORKLOAD("kernels/rank-pages", {10000, 400000, 8000000}, R"(
    kernel void rank(global float* next, global const float* now, global const uint* degrees, global const uint* starts,
                     global const uint* sources, uint n) {
        for (uint v = get_global_id(0); v < n; v += get_global_size(0)) {
            float sum = 0;
            for (uint e = starts[v]; e < starts[v + 1]; ++e) sum += now[sources[e]] / degrees[sources[e]];
            next[v] = 0.15f / n + 0.85f * sum;
        }
    })") {
    std::vector<cl_uint> starts{0};
    while (starts.size() <= n)
        starts.push_back(starts.back() + job.random().between(0U, job.random().chance(0.05) ? 60U : 10U));
    job.launch("rank", {{roundUp(n / 4, 128)}, {128}}, job.output<float>(n), job.floats(n),
               job.input<cl_uint>(n, 1, 20), job.input(starts),
               job.input<cl_uint>(starts.back(), 0, static_cast<cl_uint>(n) - 1), n);
}

WORKLOAD("kernels/lifting-wavelet", {128, 8192, 131072}, R"(
    kernel void lift(global short* out, global const short* in) {
        local int even[257], odd[257];
        int t = get_local_id(0), row = get_group_id(0) * 512;
        even[t] = in[row + 2 * t];
        if (t == 255) even[256] = in[row + 510];
        barrier(CLK_LOCAL_MEM_FENCE);
        int detail = in[row + 2 * t + 1] - (even[t] + even[t + 1]) / 2;
        odd[t + 1] = detail;
        if (t == 0) odd[0] = detail;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[row + t] = even[t] + (odd[t] + detail + 2) / 4;
        out[row + 256 + t] = detail;
    })") {
    job.launch("lift", {{n * 256}, {256}}, job.output<cl_short>(n * 512), job.input<cl_short>(n * 512, 0, 4095));
}

WORKLOAD("kernels/image-vignette", {192, 1280, 6144}, R"(
    kernel void grade(write_only image2d_t out, read_only image2d_t in, float exposure) {
        const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 offset = convert_float2(at) / get_image_width(in) - 0.5f;
        float3 light = read_imagef(in, nearest, at).xyz * exposure * (1 - dot(offset, offset));
        write_imagef(out, at, (float4)(pow(light / (1 + light), 1 / 2.2f), 1));
    })") {
    job.launch("grade", {{n, n}}, job.outputImage(n, n, 0.02), job.inputImage({CL_RGBA, CL_FLOAT}, n, n), 3.0F);
}

} // namespace
} // namespace bench
