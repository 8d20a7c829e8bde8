// An ordinary program for gdb-session to debug. It prints the second group's sum.

#include "host/device.hpp"

#include <iostream>
#include <numeric>

namespace {

constexpr const char* source = R"(float square(float x) {
    float product = x * x;
    return product;
}
kernel void total(global float* sums, global const float* in) {
    local float tile[8];
    int l = get_local_id(0);
    float2 pair = (float2)(l, square(in[get_global_id(0)]));
    tile[l] = pair.y;
    for (int step = 4; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            tile[l] += tile[l + step];
    }
    if (l == 0)
        sums[get_group_id(0)] = tile[0];
})";

} // namespace

int main() try {
    const host::Device device(host::findDevice({.type = "cpu"}).value());
    std::vector<float> values(16);
    std::iota(values.begin(), values.end(), 0.0F);
    const auto sums = device.buffer<float>(2);
    device.kernel(source, "-g").run({.global = {16}, .local = {8}}, sums, device.buffer(values));
    std::cout << "sum " << sums.read()[1] << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
