#include "harness/test.hpp"

namespace conformance {
namespace {

constexpr size_t items = 1024;
const Range range{.global = {items}, .local = {64}};

/// Applies every operation to one shared word each; `call` is the function's name with {} for the operation.
template <typename T>
void checkOperations(const char* type, const char* pointer, const char* call, const char* options) {
    std::string body;
    for (int slot = 0; const char* name : {"add", "sub", "min", "max", "and", "or", "xor"})
        body += fmt::format("{}(words + {}, x);", fmt::format(fmt::runtime(call), name), slot++);
    const auto values = rng().values<T>(items);
    const auto words = device().buffer(std::vector<T>{0, 0, 0, 0, static_cast<T>(-1), 0, 0});
    device()
        .kernel(fmt::format("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                            "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
                            "kernel void k(global {0}* in, global {1}* words) {{ {0} x = in[get_global_id(0)]; {2} }}",
                            type, pointer, body),
                options)
        .run(range, device().buffer(values), words);

    using Bits = std::make_unsigned_t<T>;
    const auto fold = [&](Bits first, auto operation) {
        return static_cast<T>(std::accumulate(values.begin(), values.end(), first, operation));
    };
    EXPECT_THAT(words.read(), testing::ElementsAre(fold(0, std::plus<Bits>()), fold(0, std::minus<Bits>()),
                                                   std::min(T{0}, std::ranges::min(values)), std::ranges::max(values),
                                                   fold(~Bits{0}, std::bit_and<Bits>()), fold(0, std::bit_or<Bits>()),
                                                   fold(0, std::bit_xor<Bits>())))
        << call << " on " << type;
}

TEST(Atomics, OldOperations) {
    checkOperations<cl_int>("int", "int", "atomic_{}", "");
    checkOperations<cl_uint>("uint", "uint", "atom_{}", "");
    REQUIRE("cl_khr_int64_extended_atomics");
    checkOperations<cl_long>("long", "long", "atom_{}", "");
    checkOperations<cl_ulong>("ulong", "ulong", "atom_{}", "");
}

TEST(Atomics, C11Operations) {
    REQUIRE("__opencl_c_atomic_order_seq_cst");
    checkOperations<cl_int>("int", "atomic_int", "atomic_fetch_{}", "-cl-std=CL3.0");
    REQUIRE("cl_khr_int64_extended_atomics");
    checkOperations<cl_ulong>("ulong", "atomic_ulong", "atomic_fetch_{}", "-cl-std=CL3.0");
}

TEST(Atomics, EveryWorkItemGetsItsOwnTicket) {
    REQUIRE("__opencl_c_atomic_order_seq_cst");
    for (const char* take : {"ticket = atomic_inc(counter)", "ticket = -atomic_dec(counter)",
                             "do ticket = *counter; while (atomic_cmpxchg(counter, ticket, ticket + 1) != ticket)",
                             "ticket = 0; while (!atomic_compare_exchange_weak(c11, &ticket, ticket + 1))",
                             "ticket = atomic_fetch_add_explicit(c11, 1, (memory_order)order, (memory_scope)scope)"}) {
        const auto tickets = device().buffer<int>(items);
        device()
            .kernel(fmt::format(R"(
            kernel void k(global int* out, volatile global int* counter, global int* orders) {{
                volatile global atomic_int* c11 = (volatile global atomic_int*)counter;
                int order = *orders ? memory_order_seq_cst : memory_order_relaxed, scope = memory_scope_device, ticket;
                {};
                out[get_global_id(0)] = ticket;
            }})",
                                take),
                    "-cl-std=CL3.0")
            .run(range, tickets, device().buffer<int>(1), device().buffer<int>(1, 1));
        auto sorted = tickets.read();
        std::ranges::sort(sorted);
        EXPECT_TRUE(same(sorted, tabulate<int>(items, std::identity()))) << take;
    }
}

TEST(Atomics, FloatingPoint) {
    REQUIRE("__opencl_c_ext_fp32_global_atomic_min_max");
    REQUIRE("__opencl_c_ext_fp64_local_atomic_add");
    const auto out = device().buffer<float>(3);
    device()
        .kernel(R"(
        kernel void k(global atomic_float* out) {
            local atomic_double sum;
            if (get_local_id(0) == 0)
                atomic_init(&sum, 0.0);
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_fetch_add(&sum, 0.25);
            atomic_fetch_min(out + 1, 100.5f - get_global_id(0));
            atomic_fetch_max(out + 2, 100.5f - get_global_id(0));
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_fetch_sub(out, (float)atomic_load(&sum));
        })",
                "-cl-std=CL3.0")
        .run(range, out);
    EXPECT_THAT(out.read(), testing::ElementsAre(-16.0F * items, 101.5F - items, 100.5F));
}

TEST(Atomics, LocalCountersAndFlags) {
    REQUIRE("__opencl_c_atomic_order_seq_cst");
    const auto out = device().buffer<float>(items);
    device()
        .kernel(R"(
        kernel void k(global float* out) {
            local int count;
            local atomic_flag flag;
            local atomic_float real;
            if (get_local_id(0) == 0) {
                count = 0;
                atomic_flag_clear(&flag);
                atomic_init(&real, 0.25f);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(&count, 2);
            if (!atomic_flag_test_and_set(&flag))
                atomic_store(&real, atomic_exchange(&real, 9.0f) * 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = count + atomic_load(&real);
        })",
                "-cl-std=CL3.0")
        .run(range, out);
    EXPECT_THAT(out.read(), testing::Each(128.5F));
}

} // namespace
} // namespace conformance
