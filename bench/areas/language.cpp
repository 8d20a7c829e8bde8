// A row for each area of the kernel language that the kernels' group does not reach.

#include "workload.hpp"

namespace bench {
namespace {

void requireFeature(Job& job, const std::string& feature) {
    job.require(feature);
    job.options("-cl-std=CL3.0");
}

WORKLOAD("language/conversions", {mega}, R"(
    kernel void round_all(global int* out, global const float* in) {
        float x = in[get_global_id(0)];
        out[get_global_id(0)] = convert_int_rte(x) + convert_short_sat_rtp(x) + convert_uchar_sat_rtn(x) +
                                (as_int(convert_float_rtz(as_int(x))) & 255);
    })") {
    job.launch("round_all", {{n}}, job.output<int>(n), job.input(n, -1e5F, 1e5F));
}

WORKLOAD("language/integer-functions", {mega}, R"(
    kernel void mix_up(global uint* out, global const uint* a, global const uint* b) {
        size_t i = get_global_id(0);
        out[i] = add_sat(a[i], b[i]) ^ rhadd(a[i], b[i]) ^ mad_hi(a[i], b[i], clz(a[i])) ^ popcount(b[i]) ^ a[i] / (b[i] >> 20 | 1);
    })") {
    job.launch("mix_up", {{n}}, job.output<cl_uint>(n), job.bits<cl_uint>(n), job.bits<cl_uint>(n));
}

WORKLOAD("language/geometric-functions", {256 * kilo}, R"(
    kernel void shade(global float4* out, global const float4* a, global const float4* b) {
        size_t i = get_global_id(0);
        float4 normal = normalize(cross(a[i], b[i]));
        out[i] = select(mix(normal, a[i], smoothstep(0.0f, 2.0f, length(b[i]))), b[i], isless(a[i], b[i]));
    })") {
    job.launch("shade", {{n}}, job.output<float>(4 * n), job.floats(4 * n), job.floats(4 * n));
}

WORKLOAD("language/atomics-c11-64-bit", {mega}, R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    kernel void total(global atomic_ulong* sums, global const uint* in) {
        uint value = in[get_global_id(0)];
        atomic_fetch_add_explicit(sums, (ulong)value, memory_order_relaxed, memory_scope_device);
        atomic_fetch_max_explicit(sums + 1, (ulong)value, memory_order_relaxed, memory_scope_device);
    })") {
    job.require("cl_khr_int64_extended_atomics");
    requireFeature(job, "__opencl_c_atomic_scope_device");
    job.launch("total", {{n}}, job.counters<cl_ulong>(2), job.bits<cl_uint>(n));
}

WORKLOAD("language/generic-pointers", {mega}, R"(
    float sum(const float* values) { return values[0] + values[1] + values[2]; }
    kernel void sums(global float* out, global const float* in) {
        local float shared[66];
        size_t i = get_global_id(0), lid = get_local_id(0);
        for (size_t k = lid; k < 66; k += 64) shared[k] = 2 * in[i - lid + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        const float *near = shared + lid, *far = in + i;
        out[i] = sum(near) + sum(get_group_id(0) % 2 ? near : far);
    })") {
    requireFeature(job, "__opencl_c_generic_address_space");
    job.launch("sums", {{n}, {64}}, job.output<float>(n), job.floats(n + 2));
}

WORKLOAD("language/program-scope-table", {mega}, R"(
    global int table[256];
    kernel void prepare(void) { table[get_global_id(0)] = get_global_id(0) * get_global_id(0); }
    kernel void look_up(global int* out, global const uchar* in) { out[get_global_id(0)] = table[in[get_global_id(0)]]; })") {
    requireFeature(job, "__opencl_c_program_scope_global_variables");
    job.launch("prepare", {{256}});
    job.launch("look_up", {{n}}, job.output<int>(n), job.bits<cl_uchar>(n));
}

WORKLOAD("language/non-uniform-groups", {1001}, R"(
    kernel void scale(global float* out, global const float* in) {
        out[get_global_linear_id()] = in[get_global_linear_id()] * get_local_size(0);
    })") {
    if (job.device().info<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) == CL_FALSE)
        throw Unsupported("no non-uniform groups");
    job.options("-cl-std=CL3.0");
    job.launch("scale", {{n, n}, {32, 8}}, job.output<float>(n * n), job.floats(n * n));
}

WORKLOAD("language/async-copies", {mega}, R"(
    kernel void reverse(global float* out, global const float* in) {
        local float from[256], to[256];
        event_t copied = async_work_group_copy(from, in + get_group_id(0) * 256, 256, 0);
        wait_group_events(1, &copied);
        to[get_local_id(0)] = from[255 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        copied = async_work_group_copy(out + get_group_id(0) * 256, to, 256, 0);
        wait_group_events(1, &copied);
    })") {
    job.launch("reverse", {{n}, {256}}, job.output<float>(n), job.floats(n));
}

WORKLOAD("language/printf", {1024}, R"(
    kernel void report(global int* statuses, global const float* in) {
        int i = get_global_id(0);
        statuses[i] = printf("%d: %8.3f %s\n", i, in[i], "units") < 0;
    })") {
    job.launch("report", {{n}}, job.output<int>(n), job.floats(n));
}

WORKLOAD("language/image-srgb", {512}, R"(
    kernel void linear(global float4* out, read_only image2d_t in) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        out[at.y * get_image_width(in) + at.x] = read_imagef(in, at);
    })") {
    job.launch("linear", {{n, n}}, job.output<float>(4 * n * n, 0.01), job.inputImage({CL_sRGBA, CL_UNORM_INT8}, n, n));
}

WORKLOAD("language/image-read-write", {512}, R"(
    kernel void paint(write_only image2d_t image) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(image, at, convert_float4(at.xyxy & 255) / 255);
    }
    kernel void invert(read_write image2d_t image) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(image, at, 1 - read_imagef(image, at));
    })") {
    requireFeature(job, "__opencl_c_read_write_images");
    const host::Memory image = job.outputImage(n, n, 0);
    job.launch("paint", {{n, n}}, image);
    job.launch("invert", {{n, n}}, image);
}

} // namespace
} // namespace bench
