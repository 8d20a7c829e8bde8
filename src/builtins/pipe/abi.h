// A pipe's memory, which the host prepares and kernels use. This file is both C++ and OpenCL C.
#pragma once

#include "builtins/abi.h"

/// The readers' or the writers' progress, in packets since the pipe was made.
struct __attribute__((aligned(128))) WeftPipeEnd {
    /// What this end may still reserve, as a signed number: a reservation that fails takes it below zero for a moment.
    WeftU64 available;
    WeftU64 reserved;
    WeftU64 committed;
    WeftU64 handed_over; ///< What the other end has been given.
};

/// A ring of packets follows it.
struct WeftPipe {
    WeftU32 packet_bytes;
    WeftU32 max_packets;
    WeftU32 slot_mask; ///< One less than the ring's length, a power of two.
    struct WeftPipeEnd readers;
    struct WeftPipeEnd writers;
};
