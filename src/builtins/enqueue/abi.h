// What kernels that enqueue share with the host. This file is both C++ and OpenCL C.
//
// Kernels only append commands and push events onto lists. The host takes them off while no kernel of that launch runs.
#pragma once

#include "builtins/abi.h"

/// An ndrange_t. A local size of zero is left open.
struct WeftRange {
    WeftU32 dimensions;
    WeftU64 offset[3];
    WeftU64 global_size[3];
    WeftU64 local_size[3];
};

/// A clk_event_t is the address of one.
struct WeftDeviceEvent {
    WeftU32 references; ///< The kernels', its command's, and one for each command that waits for it.
    int status;         ///< Positive until it has ended.
    WeftU32 is_user;
    WeftU64 times[2];       ///< From its kernel's start to that kernel's end, and to the end of all its children.
    WeftU64 times_wanted;   ///< The address to copy those to, if they were asked for early.
    WeftU64 next_unused;    ///< Links WeftDeviceQueue's `released`, and then its `unused`.
    WeftU64 next_signalled; ///< Links its `signalled`.
};

/// A kernel or a marker. The events that it waits for follow it, then the sizes of its local arguments, each in 8
/// bytes, and then its block's literal.
struct WeftDeviceCommand {
    WeftU32 bytes; ///< Of all that, a multiple of 8.
    int block;     ///< An index into Executable::blocks(), or -1 for a marker.
    WeftU32 waits;
    WeftU32 literal_bytes;
    WeftU64 parent; ///< The WeftEnqueuer::command of the kernel that enqueued it.
    WeftU64 event;  ///< Or zero.
    struct WeftRange range;
};

/// One serves a launch from the host and all its descendants, whichever queues they name. Commands follow it.
struct WeftDeviceQueue {
    WeftU64 used; ///< Bytes of commands, those that did not fit included.
    WeftU64 capacity;
    WeftU64 full_at; ///< Where the commands end, once `used` is past the capacity.

    WeftU64 events; ///< The address of an array of them.
    WeftU64 max_events;
    WeftU64 fresh_events; ///< How many have been asked of that array.
    WeftU64 unused;       ///< The events that can be used again.
    WeftU64 released;     ///< Those whose last reference a kernel has just dropped.
    WeftU64 signalled;    ///< The user events whose status has just been set.

    WeftU64 default_queue;
    WeftU32 max_group_size;
    WeftU32 group_multiple;
    WeftU32 sub_group_width;
    WeftU32 local_bytes;
    WeftU32 uniform_groups;
    WeftU32 detailed_errors; ///< Whether the program was built with -g.
};

/// The end of the launch block of a kernel that enqueues.
struct WeftEnqueuer {
    WeftU64 queue;   ///< The address of a WeftDeviceQueue.
    WeftU64 command; ///< The host's name for this launch.
};
