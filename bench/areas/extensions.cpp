// A row for each optional part of the kernel language that a peer has too.

#include "workload.hpp"

#include <spirv-tools/libspirv.hpp>

namespace bench {
namespace {

WORKLOAD("language/intel-sub-group-product", {512}, R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void multiply(global uint* c, global const uint* a, global const uint* b, int n) {
        int column = get_global_id(0) - get_sub_group_local_id(), top = 8 * get_global_id(1);
        float sums[8] = {0};
        for (int k = 0; k < n; k += 8) {
            float left[8];
            for (int row = 0; row < 8; ++row) left[row] = as_float(intel_sub_group_block_read(a + (top + row) * n + k));
            for (int step = 0; step < 8; ++step) {
                float right = as_float(intel_sub_group_block_read(b + (k + step) * n + column));
                for (int row = 0; row < 8; ++row) sums[row] += intel_sub_group_shuffle(left[row], step) * right;
            }
        }
        for (int row = 0; row < 8; ++row) intel_sub_group_block_write(c + (top + row) * n + column, as_uint(sums[row]));
    })") {
    job.require("cl_intel_required_subgroup_size");
    job.launch("multiply", {{n, n / 8}, {32, 1}}, job.output<float>(n * n), job.floats(n * n), job.floats(n * n), n);
}

WORKLOAD("language/intel-sub-group-blocks", {mega}, R"(
    __attribute__((intel_reqd_sub_group_size(16)))
    kernel void differences(global uint* out, global const uint* in) {
        size_t start = (get_group_id(0) * get_num_sub_groups() + get_sub_group_id()) * 64;
        uint4 rows = intel_sub_group_block_read4(in + start);
        intel_sub_group_block_write4(out + start, intel_sub_group_shuffle_down(rows, rows.yzwx, 1) - rows);
    })") {
    job.require("cl_intel_required_subgroup_size");
    job.launch("differences", {{n / 4}, {128}}, job.output<cl_uint>(n), job.bits<cl_uint>(n));
}

WORKLOAD("language/sub-group-shuffles", {mega}, R"(
    kernel void butterflies(global int* out, global const int* in) {
        int value = in[get_global_id(0)], lane = get_sub_group_local_id();
        for (int step = 1; step < 4; step *= 2)
            value = sub_group_shuffle_xor(value, step) + (lane & step ? -value : value);
        out[get_global_id(0)] = value + (sub_group_ballot(value > 0).x >> (lane & ~3) & 15);
    })") {
    job.require("cl_khr_subgroup_ballot");
    job.options("-cl-std=CL3.0");
    job.launch("butterflies", {{n}, {64}}, job.output<int>(n), job.input(n, -1000, 1000));
}

WORKLOAD("language/sub-group-reductions", {mega}, R"(
    kernel void summarise(global int* out, global int* best, global const int* in) {
        int value = in[get_global_id(0)];
        out[get_global_id(0)] = sub_group_clustered_reduce_add(value, 4) - sub_group_clustered_rotate(value, 1, 4);
        if (value & 1) {
            int most = sub_group_non_uniform_reduce_max(value);
            if (sub_group_elect()) atomic_max(best + get_group_id(0), most);
        }
    })") {
    job.require("cl_khr_subgroup_clustered_reduce");
    job.options("-cl-std=CL3.0");
    job.launch("summarise", {{n}, {64}}, job.output<int>(n), job.counters<int>(n / 64), job.input(n, -1000, 1000));
}

WORKLOAD("language/integer-dot-product", {64 * kilo}, R"(
    kernel void score(global int* out, global const uint* rows, constant uint* query) {
        int sum = 0;
        for (int k = 0; k < 16; ++k)
            sum += dot_4x8packed_ss_int(rows[k * get_global_size(0) + get_global_id(0)], query[k]);
        out[get_global_id(0)] = sum;
    })") {
    job.require("cl_khr_integer_dot_product");
    job.options("-cl-std=CL3.0");
    job.launch("score", {{n}}, job.output<int>(n), job.bits<cl_uint>(16 * n), job.bits<cl_uint>(16));
}

WORKLOAD("language/bit-fields", {mega}, R"(
    kernel void repack(global uint* out, global const uint* in) {
        uint word = in[get_global_id(0)];
        out[get_global_id(0)] = bitfield_insert(bit_reverse(word), (uint)bitfield_extract_signed(word, word & 15, 9), 5, 12);
    })") {
    job.require("cl_khr_extended_bit_ops");
    job.options("-cl-std=CL3.0");
    job.launch("repack", {{n}}, job.output<cl_uint>(n), job.bits<cl_uint>(n));
}

WORKLOAD("language/float-atomics", {256 * kilo}, R"(
    kernel void deposit(global atomic_float* cells, global const uint* in) {
        uint word = in[get_global_id(0)];
        atomic_fetch_add_explicit(cells + word % 4096, (float)(word >> 28), memory_order_relaxed, memory_scope_device);
    })") {
    job.require("cl_ext_float_atomics");
    job.options("-cl-std=CL3.0");
    job.launch("deposit", {{n}}, job.counters<float>(4096), job.bits<cl_uint>(n));
}

WORKLOAD("language/kernel-clock", {64 * kilo}, R"(
    kernel void measure(global int* out, global const float* in) {
        ulong start = clock_read_work_group();
        out[get_global_id(0)] = (in[get_global_id(0)] > 0) + (clock_read_work_group() < start);
    })") {
    job.require("cl_khr_kernel_clock");
    job.options("-cl-std=CL3.0");
    job.launch("measure", {{n}}, job.output<int>(n), job.floats(n));
}

WORKLOAD("language/c++", {256 * kilo}, R"(
    struct Complex {
        float re, im;
        Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
    };
    template <int n> Complex power(Complex z) { if constexpr (n == 1) return z; else return z * power<n - 1>(z); }
    kernel void raise(global Complex* out, global const Complex* in) { out[get_global_id(0)] = power<9>(in[get_global_id(0)]); })") {
    job.require("cl_ext_cxx_for_opencl");
    job.options("-cl-std=CLC++");
    job.launch("raise", {{n}}, job.output<float>(2 * n), job.floats(2 * n));
}

/// Passes `n` values through a pipe and adds them up, so that their order does not matter.
void sumThroughPipe(Job& job, size_t n) {
    job.require("__opencl_c_pipes");
    job.options("-cl-std=CL3.0");
    const auto pipe = job.keep(host::create<host::Memory>(clCreatePipe, job.device().context(), 0, 4, n, nullptr));
    job.launch("produce", {{n}, {256}}, pipe, job.bits<cl_uint>(n));
    job.launch("consume", {{n}, {256}}, pipe, job.counters<cl_uint>(1));
}

const Workload pipePackets("language/pipe-packets", {256 * kilo}, R"(
    kernel void produce(write_only pipe uint to, global const uint* in) {
        uint value = in[get_global_id(0)];
        write_pipe(to, &value);
    }
    kernel void consume(read_only pipe uint from, global uint* sum) {
        uint value;
        if (read_pipe(from, &value) == 0) atomic_add(sum, value);
    })",
                           sumThroughPipe);

const Workload pipeReservations("language/pipe-reservations", {256 * kilo}, R"(
    kernel void produce(write_only pipe uint to, global const uint* in) {
        uint value = in[get_global_id(0)];
        reserve_id_t room = work_group_reserve_write_pipe(to, get_local_size(0));
        write_pipe(to, room, get_local_id(0), &value);
        work_group_commit_write_pipe(to, room);
    }
    kernel void consume(read_only pipe uint from, global uint* sum) {
        uint value = 0;
        reserve_id_t room = work_group_reserve_read_pipe(from, get_local_size(0));
        read_pipe(from, room, get_local_id(0), &value);
        work_group_commit_read_pipe(from, room);
        value = work_group_reduce_add(value);
        if (get_local_id(0) == 0) atomic_add(sum, value);
    })",
                                sumThroughPipe);

void addDefaultDeviceQueue(Job& job) {
    job.require("__opencl_c_device_enqueue");
    job.options("-cl-std=CL3.0");
    const std::array<cl_queue_properties, 3> list{
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
        0};
    job.keep(host::create<host::Queue>(clCreateCommandQueueWithProperties, job.device().context(), job.device().id(),
                                       list.data()));
}

WORKLOAD("language/enqueue-rows", {kilo}, R"(
    kernel void triangle(global float* out, global const float* in) {
        size_t first = get_global_id(0) * get_global_size(0);
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(get_global_id(0) + 1),
                       ^{ out[first + get_global_id(0)] = 2 * in[first + get_global_id(0)]; });
    })") {
    addDefaultDeviceQueue(job);
    job.launch("triangle", {{n}}, job.output<float>(n * n), job.floats(n * n));
}

WORKLOAD("language/enqueue-chain", {4 * kilo}, R"(
    void smooth(global float* to, global float* other, global const float* from, int rounds) {
        size_t i = get_global_id(0);
        to[i] = (from[i] + from[i ^ 1] + from[get_global_size(0) - 1 - i]) / 3;
        if (i == 0 && rounds > 1)
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(get_global_size(0)),
                           ^{ smooth(other, to, to, rounds - 1); });
    }
    kernel void start(global float* a, global float* b, global const float* in) { smooth(a, b, in, 100); })") {
    addDefaultDeviceQueue(job);
    job.launch("start", {{n}}, job.scratch<float>(n), job.output<float>(n), job.floats(n));
}

constexpr const char* polynomialSource = R"(
    kernel void polynomial(global float* out, global const float* in) {
        float x = in[get_global_id(0)], y = 0;
        for (uint i = 0; i < 64; ++i) y = fma(y, x, (float)i);
        out[get_global_id(0)] = y;
    })";

constexpr const char* polynomialAssembly = R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "polynomial" %ids
    OpDecorate %ids BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %ulong3 = OpTypeVector %ulong 3
    %input = OpTypePointer Input %ulong3
    %floats = OpTypePointer CrossWorkgroup %float
    %signature = OpTypeFunction %void %floats %floats
    %ids = OpVariable %input Input
    %nothing = OpConstant %float 0
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %terms = OpConstant %uint 64
    %main = OpFunction %void None %signature
    %out = OpFunctionParameter %floats
    %in = OpFunctionParameter %floats
    %entry = OpLabel
    %all = OpLoad %ulong3 %ids
    %id = OpCompositeExtract %ulong %all 0
    %from = OpInBoundsPtrAccessChain %floats %in %id
    %x = OpLoad %float %from Aligned 4
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %uint %zero %entry %next %loop
    %y = OpPhi %float %nothing %entry %sum %loop
    %term = OpConvertUToF %float %i
    %sum = OpExtInst %float %std fma %y %x %term
    %next = OpIAdd %uint %i %one
    %more = OpULessThan %bool %next %terms
    OpBranchConditional %more %loop %done
    %done = OpLabel
    %to = OpInBoundsPtrAccessChain %floats %out %id
    OpStore %to %sum Aligned 4
    OpReturn
    OpFunctionEnd)";

host::Kernel polynomialFromSpirv(const Job& job) {
    static const auto words = [] {
        std::vector<uint32_t> assembled;
        spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0).Assemble(polynomialAssembly, &assembled);
        return assembled;
    }();
    const auto program =
        host::create<host::Program>(clCreateProgramWithIL, job.device().context(), words.data(), 4 * words.size());
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    return job.device().kernel(program, "polynomial");
}

// The next two rows are one kernel in both forms.
WORKLOAD("language/polynomial-source", {mega}, polynomialSource) {
    job.launch("polynomial", {{n}}, job.output<float>(n), job.floats(n));
}

WORKLOAD("language/polynomial-spirv", {mega}, "") {
    job.require("cl_khr_il_program");
    const host::Kernel kernel = polynomialFromSpirv(job);
    kernel.setArguments(job.output<float>(n), job.floats(n));
    job.launch(kernel, {{n}});
}

/// From the module's bytes to the first result, with the driver's cache warm.
WORKLOAD("language/spirv-rebuild", {kilo}, "") {
    job.require("cl_khr_il_program");
    job.step(
        [&job, n, out = job.output<float>(n), in = job.floats(n)] { polynomialFromSpirv(job).run({{n}}, out, in); });
}

} // namespace
} // namespace bench
