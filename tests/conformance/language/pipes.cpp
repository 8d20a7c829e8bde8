#include "language/device_queues.hpp"
#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using testing::Each;
using testing::ElementsAre;

Program buildWithPipes(std::string_view source) {
    return device().build(source, "-cl-std=CL3.0 -cl-kernel-arg-info");
}

constexpr const char* packetSource = R"(
    typedef struct { int value; char tag; } Packet;
    kernel void put(write_only pipe Packet to, global int* statuses, int first) {
        Packet packet = {first + get_global_id(0), 7};
        statuses[get_global_id(0)] = write_pipe(to, &packet) == 0;
    }
    kernel void get(read_only pipe Packet from, global int* values) {
        Packet packet;
        values[get_global_id(0)] = read_pipe(from, &packet) == 0 && packet.tag == 7 ? packet.value : -1;
    }
    kernel void count(read_only pipe Packet from, global int* out) {
        out[0] = get_pipe_num_packets(from);
        out[1] = get_pipe_max_packets(from);
    })";

TEST(Pipes, HoldExactlyTheirCapacityRoundAfterRound) {
    REQUIRE("__opencl_c_pipes");
    const Program program = buildWithPipes(packetSource);
    constexpr int capacity = 1500;
    constexpr size_t items = 2000;
    const Memory pipe = newPipe(8, capacity);
    const auto statuses = device().buffer<cl_int>(items);
    const auto values = device().buffer<cl_int>(items);
    const auto counts = device().buffer<cl_int>(2);
    for (const int first : {0, 5000, 10000}) {
        device().kernel(program, "put").run({.global = {items}}, pipe, statuses, first);
        device().kernel(program, "count").run({.global = {1}}, pipe, counts);
        EXPECT_THAT(counts.read(), ElementsAre(capacity, capacity));
        device().kernel(program, "get").run({.global = {items}}, pipe, values);

        const auto accepted = statuses.read();
        auto expected = tabulate<cl_int>(items, [&](int i) { return accepted[i] != 0 ? first + i : -1; });
        auto found = values.read();
        std::ranges::sort(expected);
        std::ranges::sort(found);
        EXPECT_EQ(std::ranges::count(accepted, 1), capacity);
        EXPECT_TRUE(same(found, expected));
    }
}

TEST(Pipes, ReservationsKeepTheirPacketsTogether) {
    REQUIRE("__opencl_c_pipes");
    const Program program = buildWithPipes(R"(
        #define KERNELS(prefix, count, index) \
        kernel void prefix##put(write_only pipe int to) { \
            reserve_id_t room = prefix##reserve_write_pipe(to, 3 * count); \
            for (int k = 0, value; k < 3; ++k) value = 3 * get_global_id(0) + k, write_pipe(to, room, 3 * index + k, &value); \
            prefix##commit_write_pipe(to, room); \
        } \
        kernel void prefix##get(read_only pipe int from, global int* out) { \
            reserve_id_t room = prefix##reserve_read_pipe(from, 3 * count); \
            for (int k = 0, value; k < 3; ++k) \
                if (read_pipe(from, room, 3 * index + k, &value) == 0 && value % (3 * count) == 3 * index + k) ++out[value]; \
            prefix##commit_read_pipe(from, room); \
        }
        KERNELS(, 1, 0)
        KERNELS(work_group_, get_local_size(0), get_local_id(0))
        KERNELS(sub_group_, get_sub_group_size(), get_sub_group_local_id()))");
    constexpr size_t items = 1024;
    const Memory pipe = newPipe(4, 3 * items + 5);
    for (const std::string prefix : {"", "work_group_", "sub_group_"}) {
        const auto out = device().buffer<cl_int>(3 * items);
        device().kernel(program, prefix + "put").run({.global = {items}, .local = {64}}, pipe);
        device().kernel(program, prefix + "get").run({.global = {items}, .local = {64}}, pipe, out);
        EXPECT_THAT(out.read(), Each(1)) << prefix;
    }
}

TEST(Pipes, AReservationFailsOnlyIfItDoesNotFit) {
    REQUIRE("__opencl_c_pipes");
    const Kernel kernel = device().kernel(buildWithPipes(R"(kernel void k(write_only pipe int to, global int* out) {
        int i = get_global_id(0);
        reserve_id_t room = reserve_write_pipe(to, i % 2 ? 1 : 1000);
        out[i] = is_valid_reserve_id(room) + 2 * is_valid_reserve_id(CLK_NULL_RESERVE_ID);
        if (out[i]) write_pipe(to, room, 0, &i), commit_write_pipe(to, room);
    })"),
                                          "k");
    const auto out = device().buffer<cl_int>(1024);
    kernel.run({.global = {1024}}, newPipe(4, 512), out);
    EXPECT_TRUE(same(out.read(), tabulate<cl_int>(1024, [](int i) { return i % 2; })));
}

TEST(Pipes, StreamInOrderBetweenKernelsThatRunTogether) {
    REQUIRE("__opencl_c_pipes");
    REQUIRE_WEFT();
    SKIP_UNLESS(device().info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) > 1, "it takes two cores");
    const Program program = buildWithPipes(R"(
        kernel void put(write_only pipe int to) { for (int i = 0; i < 1000; ++i) while (write_pipe(to, &i) != 0); }
        kernel void get(read_only pipe int from, global int* out) {
            for (int i = 0; i < 1000; ++i) while (read_pipe(from, out + i) != 0);
        })");
    const Memory pipe = newPipe(4, 100);
    const Kernel put = device().kernel(program, "put");
    put.setArguments(pipe);
    const Queue other = newQueue();
    const Event written = launch(other, put, 1);
    check(clFlush(other));
    const auto out = device().buffer<cl_int>(1000);
    device().kernel(program, "get").run({.global = {1}}, pipe, out);
    ASSERT_SUCCESS(clWaitForEvents(1, written.address()));
    EXPECT_TRUE(same(out.read(), tabulate<cl_int>(1000, std::identity())));
}

TEST(Pipes, APacketLargerThanThePipesIsRefused) {
    REQUIRE("__opencl_c_pipes");
    REQUIRE_WEFT();
    const auto statuses = device().buffer<cl_int>(4, 9);
    device().kernel(buildWithPipes(packetSource), "put").run({.global = {4}}, newPipe(4, 16), statuses, 0);
    EXPECT_THAT(statuses.read(), Each(0));
}

TEST(Pipes, Queries) {
    REQUIRE("__opencl_c_pipes");
    const Memory pipe = newPipe(12, 5);
    EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12U);
    EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 5U);
    EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, pipe, CL_MEM_TYPE), cl_uint{CL_MEM_OBJECT_PIPE});
    const Kernel put = device().kernel(buildWithPipes(packetSource), "put");
    EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, put, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
              cl_bitfield{CL_KERNEL_ARG_TYPE_PIPE});
    EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, put, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER),
              cl_uint{CL_KERNEL_ARG_ACCESS_WRITE_ONLY});
}

TEST(Pipes, BadInput) {
    REQUIRE("__opencl_c_pipes");
    REQUIRE_WEFT();
    const auto status = [](cl_mem_flags flags, cl_uint bytes, cl_uint packets,
                           const cl_pipe_properties* list = nullptr) {
        return statusOf(clCreatePipe, device().context(), flags, bytes, packets, list);
    };
    const auto largest = device().info<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    const std::array<cl_pipe_properties, 3> unknown{1, 1, 0};
    EXPECT_STATUS(status(CL_MEM_READ_ONLY, 4, 4), CL_INVALID_VALUE);
    EXPECT_STATUS(status(0, 4, 4, unknown.data()), CL_INVALID_VALUE);
    EXPECT_STATUS(status(0, 0, 4), CL_INVALID_PIPE_SIZE);
    EXPECT_STATUS(status(0, 4, 0), CL_INVALID_PIPE_SIZE);
    EXPECT_STATUS(status(0, largest + 1, 4), CL_INVALID_PIPE_SIZE);
    EXPECT_STATUS(status(0, largest, UINT32_MAX), CL_MEM_OBJECT_ALLOCATION_FAILURE);

    const Memory pipe = newPipe(8, 4);
    const Memory buffer = newBuffer(64);
    const Kernel put = device().kernel(buildWithPipes(packetSource), "put");
    size_t word = 0;
    EXPECT_STATUS(clSetKernelArg(put, 0, sizeof(cl_mem), static_cast<const void*>(buffer.address())),
                  CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clSetKernelArg(put, 0, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clSetKernelArg(put, 1, sizeof(cl_mem), static_cast<const void*>(pipe.address())),
                  CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clSetKernelArgSVMPointer(put, 0, &word), CL_INVALID_ARG_VALUE);
    EXPECT_STATUS(clGetPipeInfo(buffer, CL_PIPE_MAX_PACKETS, sizeof word, &word, nullptr), CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clGetPipeInfo(pipe, CL_MEM_SIZE, sizeof word, &word, nullptr), CL_INVALID_VALUE);
    EXPECT_STATUS(clGetImageInfo(pipe, CL_IMAGE_WIDTH, sizeof word, &word, nullptr), CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(clEnqueueReadBuffer(device().queue(), pipe, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
                  CL_INVALID_MEM_OBJECT);
}

TEST(Pipes, ADeviceWithoutThemSaysSo) {
    SKIP_UNLESS(!device().supports("__opencl_c_pipes"), "the device has pipes");
    REQUIRE_WEFT();
    EXPECT_STATUS(statusOf(clCreatePipe, device().context(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
    EXPECT_THAT([] { device().build(packetSource, "-cl-std=CL2.0"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("needs pipes")));
}

} // namespace
} // namespace conformance
