// Tables of records and text, as databases and parsers treat them.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/filter-and-group", {64 * kilo, 4 * mega, 64 * mega}, R"(
    kernel void total(global uint* totals, global const uchar* region, global const ushort* day, global const uint* price,
                      uint n) {
        local uint sums[8];
        if (get_local_id(0) < 8) sums[get_local_id(0)] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint own[8] = {0};
        for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
            if (day[i] >= 100 && day[i] < 300) own[region[i]] += price[i];
        for (int r = 0; r < 8; ++r) atomic_add(&sums[r], own[r]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < 8) atomic_add(&totals[get_local_id(0)], sums[get_local_id(0)]);
    })") {
    job.launch("total", {{n / 64}, {128}}, job.counters<cl_uint>(8), job.input<cl_uchar>(n, 0, 7),
               job.input<cl_ushort>(n, 0, 365), job.input<cl_uint>(n, 0, 999), n);
}

WORKLOAD("kernels/merge-runs", {32 * kilo, mega, 32 * mega}, R"(
    kernel void merge(global int* out, global const int* in, int run) {
        int a = get_global_id(0) * 2 * run, b = a + run, aEnd = b, bEnd = b + run, at = a;
        while (a < aEnd && b < bEnd) out[at++] = in[a] <= in[b] ? in[a++] : in[b++];
        while (a < aEnd) out[at++] = in[a++];
        while (b < bEnd) out[at++] = in[b++];
    })") {
    std::vector<int> values = job.random().values<int>(n, 0, 1 << 20);
    for (auto run = values.begin(); run != values.end(); run += 32)
        std::sort(run, run + 32);
    job.launch("merge", {{n / 64}, {64}}, job.output<int>(n), job.input(values), 32);
}

WORKLOAD("kernels/state-machine", {kilo, 32 * kilo, mega}, R"(
    kernel void count(global int* words, global const char* text, int length) {
        global const char* p = text + get_global_id(0) * length;
        int state = 0, found = 0;
        for (global const char* end = p + length; p != end; ++p) {
            char c = *p;
            switch (state) {
            case 0: state = c == '"' ? 2 : c >= '0' && c <= '9' ? 1 : 0; break;
            case 1: if (c < '0' || c > '9') { ++found; state = 0; } break;
            case 2: if (c == '"') state = 0; else if (c == '#') state = 3; break;
            default: state = 2;
            }
        }
        words[get_global_id(0)] = found;
    })") {
    job.launch("count", {{n}, {64}}, job.output<int>(n), job.input<cl_char>(n * 120, ' ', '@'), 120);
}

WORKLOAD("kernels/bloom-test", {16 * kilo, 512 * kilo, 32 * mega}, R"(
    ulong mixed(ulong z) {
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
        z = (z ^ z >> 27) * 0x94d049bb133111ebul;
        return z ^ z >> 31;
    }
    kernel void test(global uchar* out, global const ulong* keys, global const uint* bits, ulong size) {
        ulong h = mixed(keys[get_global_id(0)]), step = mixed(h) | 1;
        bool present = true;
        for (int k = 0; k < 4 && present; ++k, h += step) present = bits[h % size / 32] >> h % 32 & 1;
        out[get_global_id(0)] = present;
    })") {
    job.launch("test", {{n}}, job.output<cl_uchar>(n), job.bits<cl_ulong>(n), job.bits<cl_uint>(32 * kilo),
               cl_long{mega});
}

WORKLOAD("kernels/top-five", {512, 8 * kilo, 512 * kilo}, R"(
    #define K 5
    kernel void nearest(global int* out, global const float* queries, global const float* points, int n, int dims) {
        float best[K];
        int which[K], q = get_global_id(0);
        for (int k = 0; k < K; ++k) { best[k] = INFINITY; which[k] = 0; }
        for (int p = 0; p < n; ++p) {
            float d = 0;
            for (int c = 0; c < dims; ++c) d += fabs(queries[q * dims + c] - points[p * dims + c]);
            if (d >= best[K - 1]) continue;
            int k = K - 1;
            while (k > 0 && best[k - 1] > d) { best[k] = best[k - 1]; which[k] = which[k - 1]; --k; }
            best[k] = d;
            which[k] = p;
        }
        for (int k = 0; k < K; ++k) out[q * K + k] = which[k];
    })") {
    job.launch("nearest", {{n}, {64}}, job.output<int>(5 * n), job.floats(6 * n), job.floats(6 * 300), 300, 6);
}

WORKLOAD("kernels/row-argmax", {128, 8 * kilo, 128 * kilo}, R"(
    kernel void argmax(global int* out, global const float* in, local float* values, local int* places, int width) {
        int lid = get_local_id(0), place = -1;
        float best = -FLT_MAX;
        for (int c = lid; c < width; c += get_local_size(0)) {
            float v = in[get_group_id(0) * width + c];
            if (v > best) { best = v; place = c; }
        }
        values[lid] = best;
        places[lid] = place;
        for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < s && values[lid + s] > values[lid]) { values[lid] = values[lid + s]; places[lid] = places[lid + s]; }
        }
        if (lid == 0) out[get_group_id(0)] = places[0];
    })") {
    job.launch("argmax", {{n * 64}, {64}}, job.output<int>(n), job.floats(n * 500), Local{256}, Local{256}, 500);
}

WORKLOAD("kernels/reduce-interleaved", {64 * kilo, 2 * mega, 64 * mega}, R"(
    kernel void sum(global int* out, global const int* in, local int* shared) {
        size_t lid = get_local_id(0);
        shared[lid] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t s = 1; s < get_local_size(0); s *= 2) {
            if (lid % (2 * s) == 0) shared[lid] += shared[lid + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lid == 0) out[get_group_id(0)] = shared[0];
    })") {
    job.launch("sum", {{n}, {256}}, job.output<int>(n / 256), job.input<int>(n, -99, 99), Local{kilo});
}

WORKLOAD("kernels/embedding-bags", {256, 8 * kilo, 256 * kilo}, R"(
    kernel void pool(global float* out, global const float* table, global const long* words, global const long* starts,
                     long width) {
        long bag = get_global_id(0) / width, column = get_global_id(0) % width;
        float sum = 0;
        for (long k = starts[bag]; k < starts[bag + 1]; ++k) sum += table[words[k] * width + column];
        out[bag * width + column] = sum / max(starts[bag + 1] - starts[bag], 1l);
    })") {
    std::vector<cl_long> starts{0};
    while (starts.size() <= n)
        starts.push_back(starts.back() + job.random().between(0, 20));
    job.launch("pool", {{n * 48}, {256}}, job.output<float>(n * 48), job.floats(2000 * 48),
               job.input<cl_long>(starts.back(), 0, 1999), job.input(starts), cl_long{48});
}

} // namespace
} // namespace bench
