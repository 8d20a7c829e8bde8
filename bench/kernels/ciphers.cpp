// Ciphers, digests and long integers.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/cipher-tables", {4 * kilo, 64 * kilo, 8 * mega}, R"(
    #define MIX(a, b, c, d) (box[a >> 24] ^ rotate(box[b >> 16 & 255], 24u) ^ rotate(box[c >> 8 & 255], 16u) ^ \
                             rotate(box[d & 255], 8u))
    kernel void encrypt(global uint4* out, global const uint4* in, constant uint4* keys, global const uint* table) {
        local uint box[256];
        for (int i = get_local_id(0); i < 256; i += get_local_size(0)) box[i] = table[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint4 s = in[get_global_id(0)] ^ keys[0];
        for (int round = 1; round <= 10; ++round)
            s = (uint4)(MIX(s.x, s.y, s.z, s.w), MIX(s.y, s.z, s.w, s.x), MIX(s.z, s.w, s.x, s.y),
                        MIX(s.w, s.x, s.y, s.z)) ^ keys[round];
        out[get_global_id(0)] = s;
    })") {
    job.launch("encrypt", {{n}, {128}}, job.output<cl_uint>(4 * n), job.bits<cl_uint>(4 * n), job.bits<cl_uint>(44),
               job.bits<cl_uint>(256));
}

WORKLOAD("kernels/digest-blocks", {kilo, 16 * kilo, 2 * mega}, R"(
    #define ROTATE(x, n) rotate(x, 32u - n)
    void compress(uint* state, global const uint* block, constant uint* k) {
        uint w[64], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6],
                    h = state[7];
        for (int i = 0; i < 16; ++i) w[i] = as_uint(as_uchar4(block[i]).wzyx);
        for (int i = 16; i < 64; ++i)
            w[i] = w[i - 16] + w[i - 7] + (ROTATE(w[i - 15], 7) ^ ROTATE(w[i - 15], 18) ^ w[i - 15] >> 3) +
                   (ROTATE(w[i - 2], 17) ^ ROTATE(w[i - 2], 19) ^ w[i - 2] >> 10);
        for (int i = 0; i < 64; ++i) {
            uint t = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + ((e & f) ^ (~e & g)) + k[i] + w[i];
            uint u = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            h = g; g = f; f = e; e = d + t; d = c; c = b; b = a; a = t + u;
        }
        state[0] += a; state[1] += b; state[2] += c; state[3] += d;
        state[4] += e; state[5] += f; state[6] += g; state[7] += h;
    }
    kernel void digest(global uint* out, global const uint* messages, constant uint* k, int blocks) {
        uint state[8];
        for (int i = 0; i < 8; ++i) state[i] = k[i] * 3;
        for (int i = 0; i < blocks; ++i) compress(state, messages + (get_global_id(0) * blocks + i) * 16, k);
        for (int i = 0; i < 8; ++i) out[get_global_id(0) * 8 + i] = state[i];
    })") {
    job.launch("digest", {{n}, {64}}, job.output<cl_uint>(8 * n), job.bits<cl_uint>(64 * n), job.bits<cl_uint>(64), 4);
}

WORKLOAD("kernels/sponge-64-bit", {kilo, 16 * kilo, 2 * mega}, R"(
    kernel void permute(global ulong* out, constant ulong* constants) {
        ulong s[25], column[5], t[25];
        for (int i = 0; i < 25; ++i) s[i] = i < 4 ? get_global_id(0) * constants[i] : 0;
        for (int round = 0; round < 24; ++round) {
            for (int x = 0; x < 5; ++x) column[x] = s[x] ^ s[x + 5] ^ s[x + 10] ^ s[x + 15] ^ s[x + 20];
            for (int i = 0; i < 25; ++i) {
                ulong mixed = s[i] ^ column[(i + 4) % 5] ^ rotate(column[(i + 1) % 5], 1ul);
                t[i / 5 + (2 * (i % 5) + 3 * (i / 5)) % 5 * 5] = rotate(mixed, (ulong)(i * (i + 1) / 2));
            }
            for (int y = 0; y < 25; y += 5)
                for (int x = 0; x < 5; ++x) s[y + x] = t[y + x] ^ (~t[y + (x + 1) % 5] & t[y + (x + 2) % 5]);
            s[0] ^= constants[round];
        }
        vstore4((ulong4)(s[0], s[1], s[2], s[3]), get_global_id(0), out);
    })") {
    job.launch("permute", {{n}, {64}}, job.output<cl_ulong>(4 * n), job.bits<cl_ulong>(24));
}

WORKLOAD("kernels/long-multiply", {kilo, 16 * kilo, 2 * mega}, R"(
    typedef struct { uint limb[8]; } Number;
    Number product(const Number* a, const Number* b) {
        uint wide[16] = {0};
        for (int i = 0; i < 8; ++i) {
            ulong carry = 0;
            for (int j = 0; j < 8; ++j) {
                carry += (ulong)a->limb[i] * b->limb[j] + wide[i + j];
                wide[i + j] = carry;
                carry >>= 32;
            }
            wide[i + 8] = carry;
        }
        Number folded;
        ulong carry = 0;
        for (int i = 0; i < 8; ++i) {
            carry += wide[i] + 38ul * wide[i + 8];
            folded.limb[i] = carry;
            carry >>= 32;
        }
        return folded;
    }
    kernel void power(global Number* out, global const Number* in, uint exponent) {
        Number base = in[get_global_id(0)], result = base;
        for (; exponent != 0; exponent >>= 1) {
            if (exponent & 1) result = product(&result, &base);
            base = product(&base, &base);
        }
        out[get_global_id(0)] = result;
    })") {
    job.launch("power", {{n}, {64}}, job.output<cl_uint>(8 * n), job.bits<cl_uint>(8 * n), 0x1b5U);
}

WORKLOAD("kernels/modular-butterflies", {64 * kilo, 2 * mega, 32 * mega}, R"(
    kernel void stage(global uint* out, global const uint* in, global const uint* roots, uint modulus, int span) {
        int i = get_global_id(0), k = i % span, low = i / span * 2 * span + k;
        uint a = in[low], b = (ulong)in[low + span] * roots[k] % modulus;
        out[low] = (a + b) % modulus;
        out[low + span] = (a + modulus - b) % modulus;
    })") {
    constexpr cl_uint prime = 998244353;
    job.launch("stage", {{n / 2}, {256}}, job.output<cl_uint>(n), job.input<cl_uint>(n, 0, prime - 1),
               job.input<cl_uint>(kilo, 0, prime - 1), prime, 1024);
}

} // namespace
} // namespace bench
