// Loops and branches that work-items take differently.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/mandelbrot", {256, 1024, 4096}, R"(
    kernel void mandelbrot(global int* out, int n, int limit) {
        int px = get_global_id(0), py = get_global_id(1);
        float cx = -2.0f + 3.0f * px / n, cy = -1.5f + 3.0f * py / n, x = 0, y = 0;
        int i = 0;
        while (i < limit && x * x + y * y < 4.0f) {
            float t = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = t;
            ++i;
        }
        out[py * n + px] = i;
    })") {
    // Points on the set's edge depend on whether a driver fuses the multiplications.
    job.launch("mandelbrot", {{n, n}, {16, 16}}, job.output<int>(n * n, 0.2), n, 256);
}

WORKLOAD("kernels/nearest-centre", {8 * kilo, 128 * kilo, 4 * mega}, R"(
    kernel void nearest(global int* labels, global const float* points, global const float* centres, int n, int count,
                        int dimensions) {
        int i = get_global_id(0), best = 0;
        float least = INFINITY;
        for (int c = 0; c < count; ++c) {
            float squares = 0;
            for (int d = 0; d < dimensions; ++d) {
                float difference = points[d * n + i] - centres[c * dimensions + d];
                squares += difference * difference;
            }
            if (squares < least) { least = squares; best = c; }
        }
        labels[i] = best;
    })") {
    // Small whole numbers make every distance exact, so no tie depends on rounding.
    const auto coordinates = [&](size_t count) {
        const auto whole = job.random().values(count, -100, 100);
        return job.input(std::vector<float>(whole.begin(), whole.end()));
    };
    const auto points = coordinates(16 * n);
    job.launch("nearest", {{n}, {256}}, job.output<int>(n), points, coordinates(32 * 16), n, 32, 16);
}

WORKLOAD("kernels/binary-search", {16 * kilo, 512 * kilo, 16 * mega}, R"(
    kernel void search(global int* places, global const uint* sorted, global const uint* keys, int n) {
        uint key = keys[get_global_id(0)];
        int low = 0, high = n;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key) low = middle + 1; else high = middle;
        }
        places[get_global_id(0)] = low;
    })") {
    auto sorted = job.random().values<cl_uint>(n - 3, 0, UINT32_MAX / n * 2);
    std::inclusive_scan(sorted.begin(), sorted.end(), sorted.begin(),
                        [](cl_uint a, cl_uint b) { return std::max(a, a + b); });
    job.launch("search", {{n}}, job.output<int>(n), job.input(sorted), job.bits<cl_uint>(n), n - 3);
}

WORKLOAD("kernels/collatz", {10000, 300000, 20000000}, R"(
    kernel void collatz(global int* steps) {
        ulong value = get_global_id(0) + 1;
        int count = 0;
        for (; value != 1; ++count)
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        steps[get_global_id(0)] = count;
    })") {
    job.launch("collatz", {{n}}, job.output<int>(n));
}

WORKLOAD("kernels/string-match", {200003, 8000009, 200000033}, R"(
    kernel void match(global uchar* found, global const uchar* text, constant uchar* pattern, int length, int n) {
        int start = get_global_id(0);
        if (start + length > n) return;
        int k = 0;
        while (k < length && text[start + k] == pattern[k]) ++k;
        found[start] = k == length;
    })") {
    job.launch("match", {{roundUp(n, 256)}, {256}}, job.output<cl_uchar>(n), job.input<cl_uchar>(n, 0, 3),
               job.input<cl_uchar>(6, 0, 3), 6, n);
}

WORKLOAD("kernels/ray-spheres", {120, 600, 3000}, R"(
    typedef struct { float3 origin, direction; } Ray;
    typedef struct { float4 shape, colour; } Sphere;
    float radius(global const Sphere* sphere) { return 0.6f + 0.3f * sphere->shape.w; }
    float3 centre(global const Sphere* sphere) { return 4 * sphere->shape.xyz + (float3)(0, 0, 10); }
    int trace(const Ray* ray, global const Sphere* spheres, int count, float* nearest) {
        int hit = -1;
        *nearest = 1e20f;
        for (int i = 0; i < count; ++i) {
            float3 offset = centre(spheres + i) - ray->origin;
            float along = dot(offset, ray->direction);
            float inside = along * along - dot(offset, offset) + radius(spheres + i) * radius(spheres + i);
            if (inside < 0) continue;
            float t = along - sqrt(inside);
            if (t > 1e-2f && t < *nearest) { *nearest = t; hit = i; }
        }
        return hit;
    }
    kernel void render(global float* picture, global const Sphere* spheres, int count, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        Ray ray = {(float3)(0), normalize((float3)(x - n / 2, y - n / 2, n))};
        float3 colour = 0, light = normalize((float3)(1, 2, -2));
        float weight = 1, t;
        for (int bounce = 0; bounce < 3; ++bounce, weight *= 0.4f) {
            int hit = trace(&ray, spheres, count, &t);
            if (hit < 0) { colour += weight * (float3)(0.3f, 0.4f, 0.6f); break; }
            ray.origin += t * ray.direction;
            float3 normal = normalize(ray.origin - centre(spheres + hit));
            Ray shadow = {ray.origin, light};
            if (trace(&shadow, spheres, count, &t) < 0)
                colour += weight * fabs(spheres[hit].colour.xyz) * fmax(dot(normal, light), 0.0f);
            ray.direction -= 2 * dot(ray.direction, normal) * normal;
        }
        vstore3(colour, y * n + x, picture);
    })") {
    // A ray that grazes a sphere may hit it on one driver and miss it on another.
    job.launch("render", {{n, n}, {8, 8}}, job.output<float>(3 * n * n, 0.05), job.floats(24 * 8), 24, n);
}

WORKLOAD("kernels/tree-walk", {4 * kilo, 128 * kilo, 4 * mega}, R"(
    kernel void walk(global int* counts, global const uint* queries, global const uint* splits, int leaves) {
        uint low = queries[get_global_id(0)] >> 1, high = low + (1 << 20);
        int stack[24], top = 0, count = 0;
        stack[top++] = 1;
        while (top > 0) {
            int node = stack[--top];
            if (node >= leaves) { count += node & 7; continue; }
            if (low < splits[node]) stack[top++] = 2 * node;
            if (high >= splits[node]) stack[top++] = 2 * node + 1;
        }
        counts[get_global_id(0)] = count;
    })") {
    constexpr int levels = 14;
    std::vector<cl_uint> splits{0};
    for (int level = 0; level < levels; ++level)
        for (cl_uint node = 0; node < 1U << level; ++node)
            splits.push_back(((2 * node) + 1) << (30 - level));
    job.launch("walk", {{n}, {64}}, job.output<int>(n), job.bits<cl_uint>(n), job.input(splits), 1 << levels);
}

} // namespace
} // namespace bench
