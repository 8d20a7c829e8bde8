#include "core/pipe.hpp"

#include "api/boundary.hpp"
#include "api/reply.hpp"
#include "core/features.hpp"

namespace weft::api {
namespace {

void answerPipe(const Memory& memory, const Reply& reply) {
    require(memory.type() == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
    const auto& pipe = static_cast<const Pipe&>(memory);
    switch (reply.query()) {
    case CL_PIPE_PACKET_SIZE: return reply.as<cl_uint>(pipe.packetBytes());
    case CL_PIPE_MAX_PACKETS: return reply.as<cl_uint>(pipe.maxPackets());
    case CL_PIPE_PROPERTIES: return reply.nothing();
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packetBytes, cl_uint maxPackets,
                    const cl_pipe_properties* properties, cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        require(std::ranges::any_of(context.devices(), hasPipesAndDeviceQueues, &Device::info), CL_INVALID_OPERATION,
                "no device of the context has pipes");
        constexpr cl_mem_flags usual = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
        require((flags & ~usual) == 0, CL_INVALID_VALUE,
                "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS, not the flags {:#x}", flags);
        require(!properties, CL_INVALID_VALUE, "a pipe has no properties");
        require(packetBytes != 0 && packetBytes <= maxPipePacketBytes, CL_INVALID_PIPE_SIZE,
                "a packet takes from 1 to {} bytes, not {}", maxPipePacketBytes, packetBytes);
        require(maxPackets != 0, CL_INVALID_PIPE_SIZE, "pipe_max_packets is zero");
        return publish(make<Pipe>(context, flags == 0 ? usual : flags, packetBytes, maxPackets));
    });
}

cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answerPipe(as<Memory>(handle), {query, capacity, value, size}); });
}

} // extern "C"

} // namespace weft::api
