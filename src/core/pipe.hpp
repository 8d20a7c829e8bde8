#pragma once

#include "core/memory.hpp"

namespace weft::core {

inline constexpr cl_uint maxPipePacketBytes = 64 << 10;

/// A memory object that holds a WeftPipe and its ring. Only kernels use it.
class Pipe final : public Memory {
public:
    /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
    Pipe(Context& context, cl_mem_flags flags, cl_uint packetBytes, cl_uint maxPackets);

    [[nodiscard]] cl_uint packetBytes() const { return packetBytes_; }
    [[nodiscard]] cl_uint maxPackets() const { return maxPackets_; }

private:
    cl_uint packetBytes_;
    cl_uint maxPackets_;
};

} // namespace weft::core
