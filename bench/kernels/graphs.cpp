// Graphs, tables and dynamic programming.
#include "workload.hpp"

namespace bench {
namespace {

WORKLOAD("kernels/frontier-step", {30000, 1000000, 16000000}, R"(
    typedef struct { int first, degree; } Node;
    kernel void expand(global uchar* next, global const uchar* frontier, global const uchar* seen,
                       global const Node* nodes, global const int* edges, int n) {
        int v = get_global_id(0);
        if (v >= n || !frontier[v]) return;
        for (int e = nodes[v].first; e < nodes[v].first + nodes[v].degree; ++e)
            if (!seen[edges[e]]) next[edges[e]] = 1;
    })") {
    std::vector<int> nodes;
    std::vector<cl_uchar> frontier;
    int edges = 0;
    for (size_t v = 0; v < n; ++v) {
        nodes.push_back(edges);
        edges += nodes.emplace_back(job.random().between(1, 11));
        frontier.push_back(job.random().chance(0.15) ? 1 : 0);
    }
    job.launch("expand", {{roundUp(n, 256)}, {256}}, job.counters<cl_uchar>(n), job.input(frontier),
               job.input<cl_uchar>(n, 0, 1), job.input(nodes), job.input<int>(edges, 0, static_cast<int>(n) - 1), n);
}

WORKLOAD("kernels/shortest-paths-in-place", {256, 2048, 8192}, R"(
    kernel void pass(global uint* distance, global uint* through, int n, int k) {
        int x = get_global_id(0), y = get_global_id(1);
        uint detour = distance[y * n + k] + distance[k * n + x];
        if (detour < distance[y * n + x]) {
            distance[y * n + x] = detour;
            through[y * n + x] = k;
        }
    }
    kernel void start(global uint* distance, global const uint* weights) {
        distance[get_global_id(0)] = weights[get_global_id(0)];
    })") {
    const auto distance = job.output<cl_uint>(n * n);
    job.launch("start", {{n * n}}, distance, job.input<cl_uint>(n * n, 1, 200));
    const auto through = job.output<cl_uint>(n * n);
    for (size_t k = 0; k < 3; ++k)
        job.launch("pass", {{n, n}, {16, 16}}, distance, through, n, k);
}

WORKLOAD("kernels/cheapest-descent", {8000, 200000, 4000000}, R"(
    kernel void descend(global int* out, global const int* costs, int n, int rows) {
        local int above[256], below[256];
        int lid = get_local_id(0), x = get_group_id(0) * (256 - 2 * rows) - rows + lid;
        bool inside = x >= 0 && x < n;
        above[lid] = inside ? 0 : 1 << 20;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int row = 0; row < rows; ++row) {
            bool computed = inside && lid > row && lid < 255 - row;
            if (computed) below[lid] = min(min(above[lid - 1], above[lid + 1]), above[lid]) + costs[row * n + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (computed) above[lid] = below[lid];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (inside && lid >= rows && lid < 256 - rows) out[x] = above[lid];
    })") {
    job.launch("descend", {{((n / 216) + 1) * 256}, {256}}, job.output<int>(n), job.input<int>(20 * n, 0, 9), n, 20);
}

WORKLOAD("kernels/align-wavefront", {128, 4096, 262144}, R"(
    #define B 16
    kernel void align(global int* out, global const int* matches, int penalty) {
        local int score[B + 1][B + 1], match[B][B];
        int t = get_local_id(0), start = get_group_id(0) * B * B;
        for (int y = 0; y < B; ++y) match[y][t] = matches[start + y * B + t];
        score[0][t + 1] = score[t + 1][0] = -(t + 1) * penalty;
        if (t == 0) score[0][0] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int diagonal = 0; diagonal < 2 * B - 1; ++diagonal) {
            int x = t + 1, y = diagonal - t + 1;
            if (y >= 1 && y <= B)
                score[y][x] = max(score[y - 1][x - 1] + match[y - 1][x - 1],
                                  max(score[y][x - 1], score[y - 1][x]) - penalty);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int y = 0; y < B; ++y) out[start + y * B + t] = score[y + 1][t + 1];
    })") {
    job.launch("align", {{n * 16}, {16}}, job.output<int>(n * 256), job.input<int>(n * 256, -4, 6), 3);
}

WORKLOAD("kernels/table-probe", {16 * kilo, 512 * kilo, 16 * mega}, R"(
    kernel void find(global int* places, global const uint* keys, global const uint* table, uint size) {
        uint key = keys[get_global_id(0)], at = key * 2654435761u % size;
        while (table[at] != key && table[at] != 0) at = (at + 1) % size;
        places[get_global_id(0)] = table[at] == key ? at : -1;
    })") {
    const auto size = static_cast<cl_uint>(n + 1);
    const std::vector<cl_uint> keys = job.random().values<cl_uint>(n, 1, 1U << 31);
    std::vector<cl_uint> table(size);
    for (size_t i = 0; i < n; i += 2) {
        cl_uint at = keys[i] * 2654435761U % size;
        while (table[at] != 0)
            at = (at + 1) % size;
        table[at] = keys[i];
    }
    job.launch("find", {{n}, {256}}, job.output<int>(n), job.input(keys), job.input(table), size);
}

WORKLOAD("kernels/radix-split", {32 * kilo, mega, 32 * mega}, R"(
    kernel void count(global uint* counts, global const uint* keys, local ushort* bins, int shift) {
        int lid = get_local_id(0), size = get_local_size(0);
        for (int digit = 0; digit < 16; ++digit) bins[digit * size + lid] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 32; ++i) ++bins[(keys[get_global_id(0) * 32 + i] >> shift & 15) * size + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int digit = 0; digit < 16; ++digit)
            counts[digit * get_global_size(0) + get_global_id(0)] = bins[digit * size + lid];
    })") {
    job.launch("count", {{n / 32}, {64}}, job.output<cl_uint>(n / 2), job.bits<cl_uint>(n), Local{2 * kilo}, 8);
}

WORKLOAD("kernels/sort-private", {2 * kilo, 64 * kilo, 4 * mega}, R"(
    kernel void middle(global float* out, global const float* in, int count) {
        float sorted[32];
        for (int i = 0; i < count; ++i) {
            float value = in[i * get_global_size(0) + get_global_id(0)];
            int j = i;
            for (; j > 0 && sorted[j - 1] > value; --j) sorted[j] = sorted[j - 1];
            sorted[j] = value;
        }
        out[get_global_id(0)] = sorted[count / 2];
    })") {
    job.launch("middle", {{n}, {64}}, job.output<float>(n), job.floats(15 * n), 15);
}

} // namespace
} // namespace bench
