#include "core/pipe.hpp"

#include "builtins/pipe/abi.h"
#include "support/error.hpp"

#include <bit>

namespace weft::core {
namespace {

std::size_t slotsFor(cl_uint maxPackets) {
    return std::bit_ceil(std::size_t{maxPackets});
}

std::size_t bytesFor(const Context& context, cl_uint packetBytes, cl_uint maxPackets) {
    const std::size_t bytes = sizeof(WeftPipe) + slotsFor(maxPackets) * packetBytes;
    require(bytes <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "a pipe of {} packets takes {} bytes, and an allocation at most {}", maxPackets, bytes,
            context.maxAllocationBytes());
    return bytes;
}

} // namespace

Pipe::Pipe(Context& context, cl_mem_flags flags, cl_uint packetBytes, cl_uint maxPackets)
    : Memory(context, CL_MEM_OBJECT_PIPE, flags, bytesFor(context, packetBytes, maxPackets), nullptr),
      packetBytes_(packetBytes), maxPackets_(maxPackets) {
    WeftPipe empty{};
    empty.packet_bytes = packetBytes;
    empty.max_packets = maxPackets;
    empty.slot_mask = slotsFor(maxPackets) - 1;
    empty.writers.available = maxPackets;
    initialize({}, {addressOf(&empty)}, {sizeof empty});
}

} // namespace weft::core
