// Kernels bound by arithmetic: float, double and half math, hashes and random numbers.

#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/n-body", {1024, 4096, 65536}, R"(
    kernel void attract(global float4* accelerations, global const float4* bodies, int n) {
        float4 self = bodies[get_global_id(0)], sum = 0;
        for (int j = 0; j < n; ++j) {
            float4 other = bodies[j], d = (float4)(other.xyz - self.xyz, 0);
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            sum += other.w * inverse * inverse * inverse * d;
        }
        accelerations[get_global_id(0)] = sum;
    })") {
    job.launch("attract", {{n}, {64}}, job.output<float>(4 * n), job.floats(4 * n), n);
}

constexpr const char* optionSource = R"(
    REAL normal(REAL d) {
        REAL k = 1 / (1 + (REAL)0.2316419f * fabs(d));
        REAL tail = (REAL)0.39894228f * exp(-d * d / 2) * k *
                    (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
        return d > 0 ? 1 - tail : tail;
    }
    kernel void price(global REAL* calls, global const REAL* spots, global const REAL* strikes, global const REAL* years,
                      REAL rate, REAL volatility) {
        int i = get_global_id(0);
        REAL spread = volatility * sqrt(years[i]);
        REAL d = (log(spots[i] / strikes[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
        calls[i] = spots[i] * normal(d) - strikes[i] * exp(-rate * years[i]) * normal(d - spread);
    })";

template <typename Real>
void priceOptions(Job& job, size_t n) {
    constexpr bool isDouble = std::is_same_v<Real, double>;
    if (isDouble)
        job.require("cl_khr_fp64");
    job.options(isDouble ? "-D REAL=double" : "-D REAL=float");
    job.launch("price", {{n}}, job.output<Real>(n, isDouble ? 1e-11 : 1e-4), job.input<Real>(n, 5, 30),
               job.input<Real>(n, 1, 50), job.input<Real>(n, 0.25, 10), static_cast<Real>(0.02),
               static_cast<Real>(0.3));
}

const Workload floatOptions("kernels/black-scholes", {32000, 2000000, 64000000}, optionSource, priceOptions<float>);
const Workload doubleOptions("kernels/black-scholes-double", {16000, 1000000, 32000000}, optionSource,
                             priceOptions<double>);

WORKLOAD("kernels/fourier-sum", {512, 2048, 32768}, R"(
    kernel void transform(global float2* out, global const float* times, global const float* values, int n) {
        float frequency = get_global_id(0) * 0.01f;
        float2 sum = 0;
        for (int k = 0; k < n; ++k) {
            float angle = frequency * times[k];
            sum += values[k] * (float2)(cos(angle), sin(angle));
        }
        out[get_global_id(0)] = sum;
    })") {
    job.launch("transform", {{n}, {64}}, job.output<float>(2 * n), job.floats(n), job.floats(n), n);
}

WORKLOAD("kernels/coulomb-fast-math", {48, 192, 1024}, R"(
    kernel void potential(global float* grid, constant float4* atoms, int count, int n) {
        float2 at = (float2)(get_global_id(0), get_global_id(1)) / n;
        float sum = 0;
        for (int i = 0; i < count; ++i) {
            float r = distance((float3)(at, 1.5f), atoms[i].xyz);
            sum += native_divide(fabs(atoms[i].w), r) * native_exp(-r);
        }
        grid[get_global_id(1) * n + get_global_id(0)] = sum;
    })") {
    job.options("-cl-fast-relaxed-math");
    job.launch("potential", {{n, n}, {16, 8}}, job.output<float>(n * n, 5e-3), job.floats(4 * 400), 400, n);
}

/// Halves between 1/8 and 4, of either sign.
Buffer<cl_ushort> halves(Job& job, size_t count) {
    auto values = job.random().values<cl_ushort>(count, 0x3000, 0x4400);
    for (cl_ushort& value : values)
        value |= (value & 1) << 15;
    return job.input(values);
}

WORKLOAD("kernels/gelu-half-storage", {64 * kilo, 4 * mega, 128 * mega}, R"(
    kernel void gelu(global half* out, global const half* in) {
        float x = vload_half(get_global_id(0), in);
        vstore_half(0.5f * x * (1 + tanh(0.79788456f * (x + 0.044715f * x * x * x))), get_global_id(0), out);
    })") {
    job.launch("gelu", {{n}, {256}}, job.output<cl_ushort>(n, 2e-3), halves(job, n));
}

WORKLOAD("kernels/polynomial-half", {16 * kilo, mega, 32 * mega}, R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void polynomial(global float4* out, global const half4* in) {
        half4 x = in[get_global_id(0)] * 0.2h, sum = 0;
        for (int k = 1; k <= 8; ++k)
            sum = sum * x + (half)k;
        out[get_global_id(0)] = convert_float4(sum);
    })") {
    job.require("cl_khr_fp16");
    job.launch("polynomial", {{n}}, job.output<float>(4 * n, 5e-3), halves(job, 4 * n));
}

WORKLOAD("kernels/hash-80-rounds", {8 * kilo, 128 * kilo, 16 * mega}, R"(
    kernel void hash(global uint* digests, uint salt) {
        uint w[80], gid = get_global_id(0);
        for (int i = 0; i < 16; ++i) w[i] = (gid + i) * 0x9e3779b9u ^ salt;
        for (int i = 16; i < 80; ++i) w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u);
        uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
        for (int i = 0; i < 80; ++i) {
            uint f;
            if (i < 20) f = bitselect(d, c, b) + 0x5a827999;
            else if (i < 40) f = (b ^ c ^ d) + 0x6ed9eba1;
            else if (i < 60) f = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
            else f = (b ^ c ^ d) + 0xca62c1d6;
            uint t = rotate(a, 5u) + f + e + w[i];
            e = d; d = c; c = rotate(b, 30u); b = a; a = t;
        }
        digests[gid] = a ^ b ^ c ^ d ^ e;
    })") {
    job.launch("hash", {{n}, {64}}, job.output<cl_uint>(n), 12345U);
}

WORKLOAD("kernels/crc-table", {2 * kilo, 128 * kilo, 2 * mega}, R"(
    kernel void crc(global uint* out, global const uchar* messages, constant uint* table, int length) {
        global const uchar* message = messages + get_global_id(0) * length;
        uint crc = ~0u;
        for (int i = 0; i < length; ++i)
            crc = table[(crc ^ message[i]) & 255] ^ (crc >> 8);
        out[get_global_id(0)] = ~crc;
    })") {
    job.launch("crc", {{n}, {64}}, job.output<cl_uint>(n), job.bits<cl_uchar>(n * 100), job.bits<cl_uint>(256), 100);
}

WORKLOAD("kernels/random-philox", {32 * kilo, mega, 32 * mega}, R"(
    kernel void philox(global uint4* out, uint2 key) {
        uint4 c = (uint4)(get_global_id(0), 0, 0, 0);
        for (int round = 0; round < 10; ++round) {
            c = (uint4)(mul_hi(0xcd9e8d57u, c.z) ^ c.y ^ key.x, 0xcd9e8d57u * c.z,
                        mul_hi(0xd2511f53u, c.x) ^ c.w ^ key.y, 0xd2511f53u * c.x);
            key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
        }
        out[get_global_id(0)] = c;
    })") {
    job.launch("philox", {{n}}, job.output<cl_uint>(4 * n), cl_uint2{{1, 2}});
}

WORKLOAD("kernels/monte-carlo", {2 * kilo, 32 * kilo, 4 * mega}, R"(
    float next(ulong* state) {
        *state ^= *state << 13; *state ^= *state >> 7; *state ^= *state << 17;
        return ((uint)(*state >> 41) + 0.5f) / (1 << 23);
    }
    kernel void simulate(global float* payoffs, global const ulong* seeds, int steps) {
        ulong state = seeds[get_global_id(0)];
        float price = 100, total = 0;
        for (int step = 0; step < steps; ++step) {
            float radius = sqrt(-2 * log(next(&state)));
            price *= exp(0.0001f + 0.02f * radius * cospi(2 * next(&state)));
            total += price;
        }
        payoffs[get_global_id(0)] = fmax(total / steps - 90, 0.0f);
    })") {
    job.launch("simulate", {{n}, {128}}, job.output<float>(n, 1e-3), job.bits<cl_ulong>(n), 64);
}

} // namespace
} // namespace bench
