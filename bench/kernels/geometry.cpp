// Particles, meshes and rays.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/neighbour-cells", {2 * kilo, 32 * kilo, 2 * mega}, R"(
    kernel void density(global float* out, global const float4* points, global const int2* cells, int side) {
        float4 self = points[get_global_id(0)];
        int2 home = convert_int2(self.xy);
        float sum = 0;
        for (int y = max(home.y - 1, 0); y <= min(home.y + 1, side - 1); ++y)
            for (int x = max(home.x - 1, 0); x <= min(home.x + 1, side - 1); ++x) {
                int2 range = cells[y * side + x];
                for (int j = range.x; j < range.y; ++j) {
                    float2 d = points[j].xy - self.xy;
                    if (dot(d, d) < 1) sum += points[j].w * pown(1 - dot(d, d), 3);
                }
            }
        out[get_global_id(0)] = sum;
    })") {
    const int side = static_cast<int>(std::sqrt(n / 8));
    std::vector<cl_float4> points;
    std::vector<cl_int2> cells;
    for (int cell = 0; cell < side * side; ++cell) {
        const auto inside = [&](int corner) { return static_cast<float>(corner) + job.random().between(0.0F, 0.99F); };
        const int first = static_cast<int>(points.size());
        for (int count = job.random().between(3, 13); count > 0; --count)
            points.push_back({{inside(cell % side), inside(cell / side), 0, 1}});
        cells.push_back({{first, static_cast<int>(points.size())}});
    }
    job.launch("density", {{points.size()}}, job.output<float>(points.size()), job.input(points), job.input(cells),
               side);
}

WORKLOAD("kernels/skin-vertices", {8 * kilo, 256 * kilo, 8 * mega}, R"(
    float4 apply(float16 m, float4 p) { return m.lo.lo * p.x + m.lo.hi * p.y + m.hi.lo * p.z + m.hi.hi * p.w; }
    kernel void skin(global float4* out, global const float4* rest, global const uchar4* bones, global const float4* weights,
                     constant float16* pose) {
        size_t v = get_global_id(0);
        uchar4 b = bones[v];
        float4 w = weights[v];
        out[v] = apply(pose[b.x] * w.x + pose[b.y] * w.y + pose[b.z] * w.z + pose[b.w] * w.w, rest[v]);
    })") {
    job.launch("skin", {{n}, {64}}, job.output<float>(4 * n), job.floats(4 * n), job.input<cl_uchar>(4 * n, 0, 63),
               job.floats(4 * n), job.floats(kilo));
}

WORKLOAD("kernels/ray-triangles", {48, 192, 2048}, R"(
    typedef struct { float3 corner, u, v; } Triangle;
    bool hits(const Triangle t, float3 origin, float3 ray, float* distance) {
        float3 p = cross(ray, t.v);
        float determinant = dot(t.u, p);
        if (fabs(determinant) < 1e-6f) return false;
        float3 s = origin - t.corner;
        float a = dot(s, p) / determinant;
        if (a < 0 || a > 1) return false;
        float3 q = cross(s, t.u);
        float b = dot(ray, q) / determinant;
        if (b < 0 || a + b > 1) return false;
        *distance = dot(t.v, q) / determinant;
        return *distance > 0;
    }
    kernel void trace(global float* depth, global const Triangle* mesh, int count, int n) {
        float3 ray = (float3)((float)get_global_id(0) / n - 0.5f, (float)get_global_id(1) / n - 0.5f, 1);
        float nearest = 9, distance;
        for (int i = 0; i < count; ++i)
            if (hits(mesh[i], (float3)(0, 0, -3), ray, &distance) && distance < nearest) nearest = distance;
        depth[get_global_id(1) * n + get_global_id(0)] = nearest;
    })") {
    job.launch("trace", {{n, n}}, job.output<float>(n * n, 1e-2), job.floats(100 * 12), 100, n);
}

WORKLOAD("kernels/gradient-noise", {96, 512, 4096}, R"(
    float slope(int h, float x, float y) { return (h & 1 ? -x : x) + (h & 2 ? -y : y); }
    float noise(constant int* order, float x, float y) {
        int i = (int)floor(x) & 255, j = (int)floor(y) & 255;
        x -= floor(x);
        y -= floor(y);
        float u = smoothstep(0, 1, x), v = smoothstep(0, 1, y);
        int a = order[i] + j, b = order[i + 1] + j;
        return mix(mix(slope(order[a], x, y), slope(order[b], x - 1, y), u),
                   mix(slope(order[a + 1], x, y - 1), slope(order[b + 1], x - 1, y - 1), u), v);
    }
    kernel void clouds(global float* out, constant int* order, int octaves, int n) {
        float sum = 0, scale = 1.0f / 64, weight = 1;
        for (int o = 0; o < octaves; ++o, scale *= 2, weight /= 2)
            sum += weight * noise(order, get_global_id(0) * scale, get_global_id(1) * scale);
        out[get_global_id(1) * n + get_global_id(0)] = sum;
    })") {
    job.launch("clouds", {{n, n}, {16, 16}}, job.output<float>(n * n), job.input<int>(512, 0, 255), 5, n);
}

WORKLOAD("kernels/n-body-tiles", {512, 2048, 32768}, R"(
    kernel void pull(global double4* out, global const double4* bodies, local double4* tile) {
        double4 self = bodies[get_global_id(0)], force = 0;
        for (size_t start = 0; start < get_global_size(0); start += get_local_size(0)) {
            tile[get_local_id(0)] = bodies[start + get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (size_t j = 0; j < get_local_size(0); ++j) {
                double4 d = (double4)(tile[j].xyz - self.xyz, 0);
                force += d * (tile[j].w * pow(dot(d, d) + 0.01, -1.5));
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = force;
    })") {
    job.require("cl_khr_fp64");
    job.launch("pull", {{n}, {64}}, job.output<double>(4 * n, 1e-11), job.input(4 * n, -1.0, 1.0), Local{2 * kilo});
}

WORKLOAD("kernels/spin-flips", {256, 1536, 8192}, R"(
    uint pcg(ulong* state) {
        ulong old = *state;
        *state = old * 6364136223846793005ul + 1442695040888963407ul;
        return rotate((uint)((old >> 18 ^ old) >> 27), (uint)-(old >> 59));
    }
    kernel void sweep(global char* next, global const char* now, global const ulong* seeds, int n, float beta) {
        int i = get_global_id(0), x = i % n, y = i / n;
        int field = now[y * n + (x == 0 ? n - 1 : x - 1)] + now[y * n + (x == n - 1 ? 0 : x + 1)] +
                    now[(y == 0 ? n - 1 : y - 1) * n + x] + now[(y == n - 1 ? 0 : y + 1) * n + x];
        ulong state = seeds[y] + x * 0x9e3779b97f4a7c15ul;
        pcg(&state);
        int cost = 2 * now[i] * field;
        next[i] = cost <= 0 || (pcg(&state) >> 24) + 0.5f < 256 * exp(-beta * cost) ? -now[i] : now[i];
    })") {
    job.launch("sweep", {{n * n}, {256}}, job.output<cl_char>(n * n), job.input<cl_char>(n * n, -1, 1),
               job.bits<cl_ulong>(n), n, 0.4F);
}

WORKLOAD("kernels/march-planes", {48, 192, 512}, R"(
    kernel void sweep(global float* out, global const float* in, int n) {
        local float plane[10][34];
        int x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0) + 1, ly = get_local_id(1) + 1;
        bool inside = x < n && y < n;
        size_t at = (size_t)y * n + x, area = (size_t)n * n;
        float behind = 0, here = inside ? in[at] : 0;
        for (int z = 0; z < n; ++z, at += area) {
            float ahead = inside && z + 1 < n ? in[at + area] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            plane[ly][lx] = here;
            if (lx == 1) plane[ly][0] = inside && x > 0 ? in[at - 1] : 0;
            if (lx == 32) plane[ly][33] = inside && x + 1 < n ? in[at + 1] : 0;
            if (ly == 1) plane[0][lx] = inside && y > 0 ? in[at - n] : 0;
            if (ly == 8) plane[9][lx] = inside && y + 1 < n ? in[at + n] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (inside)
                out[at] = behind + ahead + plane[ly][lx - 1] + plane[ly][lx + 1] + plane[ly - 1][lx] + plane[ly + 1][lx] - 6 * here;
            behind = here;
            here = ahead;
        }
    })") {
    job.launch("sweep", {{roundUp(n, 32), n}, {32, 8}}, job.output<float>(n * n * n), job.floats(n * n * n), n);
}

WORKLOAD("kernels/vote-for-lines", {128, 512, 4096}, R"(
    kernel void vote(global int* votes, global const uchar* edges, constant float2* normals, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (edges[y * n + x] < 240) return;
        for (int angle = 0; angle < 90; ++angle)
            atomic_inc(&votes[angle * 4 * n + 2 * n + (int)round(x * normals[angle].x + y * normals[angle].y)]);
    })") {
    std::vector<float> normals(180);
    for (float& component : normals)
        component = static_cast<float>(job.random().between(-60, 60)) / 64;
    job.launch("vote", {{n, n}, {16, 16}}, job.counters<int>(360 * n), job.bits<cl_uchar>(n * n), job.input(normals),
               n);
}

WORKLOAD("kernels/newton-roots", {64, 320, 4096}, R"(
    typedef struct { float re, im; } Complex;
    Complex times(Complex a, Complex b) { Complex c = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; return c; }
    Complex over(Complex a, Complex b) {
        float size = b.re * b.re + b.im * b.im;
        Complex c = {(a.re * b.re + a.im * b.im) / size, (a.im * b.re - a.re * b.im) / size};
        return c;
    }
    kernel void basins(global float* angles, int n) {
        Complex z = {0.2f + (float)get_global_id(0) / n, (float)get_global_id(1) / n / 4 - 0.1f}, step;
        int rounds = 0;
        do {
            Complex square = times(z, z), cube = times(square, z);
            cube.re -= 1;
            step = over(cube, square);
            z.re -= step.re / 3;
            z.im -= step.im / 3;
        } while (hypot(step.re, step.im) > 1e-4f && ++rounds < 40);
        angles[get_global_id(1) * n + get_global_id(0)] = 4 + atan2(z.im, z.re);
    })") {
    job.launch("basins", {{n, n}}, job.output<float>(n * n, 1e-2), n);
}

WORKLOAD("kernels/radix-4-stage", {32 * kilo, 2 * mega, 32 * mega}, R"(
    float2 turned(float2 a, float angle) {
        float c, s = sincos(angle, &c);
        return (float2)(a.x * c - a.y * s, a.x * s + a.y * c);
    }
    kernel void stage(global float2* out, global const float2* in, int span) {
        int quarter = get_global_size(0), i = get_global_id(0), k = i & (span - 1);
        float angle = -M_PI_F * k / (2 * span);
        float2 a = in[i], b = turned(in[i + quarter], angle), c = turned(in[i + 2 * quarter], 2 * angle),
               d = turned(in[i + 3 * quarter], 3 * angle), twisted = (b - d).yx * (float2)(1, -1);
        out += ((i - k) << 2) + k;
        out[0] = a + c + (b + d);
        out[span] = a - c + twisted;
        out[2 * span] = a + c - (b + d);
        out[3 * span] = a - c - twisted;
    })") {
    const auto out = job.output<float>(2 * n);
    const auto in = job.floats(2 * n);
    for (const int span : {1, 4, 256})
        job.launch("stage", {{n / 4}}, out, in, span);
}

WORKLOAD("kernels/box-overlaps", {512, 3072, 32768}, R"(
    kernel void overlaps(global ulong* masks, global const int4* boxes, int n) {
        local int4 others[64];
        int lid = get_local_id(0), own = get_group_id(1) * 64 + lid, first = get_group_id(0) * 64;
        others[lid] = boxes[first + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        int4 a = boxes[own];
        ulong mask = 0;
        for (int k = 0; k < 64; ++k) {
            int4 b = others[k];
            int2 shared = max(min(a.xy + a.zw, b.xy + b.zw) - max(a.xy, b.xy), 0);
            int both = shared.x * shared.y;
            if (first + k > own && 3 * both > a.z * a.w + b.z * b.w - both) mask |= 1UL << k;
        }
        masks[own * (n / 64) + get_group_id(0)] = mask;
    })") {
    job.launch("overlaps", {{n, n / 64}, {64, 1}}, job.output<cl_ulong>(n * n / 64), job.input(4 * n, 1, 200), n);
}

} // namespace
} // namespace bench
