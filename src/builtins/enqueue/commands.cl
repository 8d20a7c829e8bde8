// Enqueuing kernels and markers. The functions whose names start with __ are those that Clang and the SPIR-V translator
// call; by then a block's kernel has become the word that compiler/program/blocks.hpp describes.
#include "enqueue/events.h"

typedef const private struct WeftRange* Range;

/// Clang starts a block's literal with its size.
typedef const struct {
    uint bytes;
}* Literal;

typedef struct {
    ulong queue;
    int block;
    uint literalBytes;
    uint waits;
    uint locals;
    const ulong* waitList;
    ulong* event;
    Range range;
    Literal literal;
    const private size_t* localSizes;
} Request;

INLINE ulong groupItems(Range range) {
    ulong items = 1;
    for (uint axis = 0; axis < range->dimensions && axis < 3; ++axis)
        items *= __builtin_elementwise_min(range->local_size[axis], 1UL << 20);
    return items;
}

INLINE bool isValid(Queue queue, Range range) {
    if (range->dimensions < 1 || range->dimensions > 3 || groupItems(range) > queue->max_group_size)
        return false;
    ulong items = 1;
    for (uint axis = 0; axis < range->dimensions; ++axis) {
        const ulong size = range->global_size[axis];
        const ulong group = range->local_size[axis];
        if (__builtin_mul_overflow(items, size, &items) || range->offset[axis] + size < size ||
            (group == 0) != (range->local_size[0] == 0) || (group != 0 && queue->uniform_groups && size % group != 0))
            return false;
    }
    return true;
}

INLINE int check(Queue queue, const private Request* request) {
    if (request->queue == 0)
        return CLK_INVALID_QUEUE;
    if (request->block >= 0 && !isValid(queue, request->range))
        return CLK_INVALID_NDRANGE;
    if ((request->waits == 0) != (request->waitList == NULL) || (request->block < 0 && request->waits == 0))
        return CLK_INVALID_EVENT_WAIT_LIST;
    for (uint index = 0; index < request->waits; ++index)
        if (!eventAt(queue, request->waitList[index]))
            return CLK_INVALID_EVENT_WAIT_LIST;
    ulong localBytes = 0;
    for (uint index = 0; index < request->locals; ++index) {
        const ulong bytes = request->localSizes[index];
        if (bytes == 0)
            return CLK_INVALID_ARG_SIZE;
        localBytes = (localBytes + 127) / 128 * 128 + bytes;
        if (bytes > queue->local_bytes || localBytes > queue->local_bytes)
            return CLK_OUT_OF_RESOURCES;
    }
    return CLK_SUCCESS;
}

/// Null if the queue is full.
INLINE global struct WeftDeviceCommand* makeRoom(Queue queue, ulong bytes) {
    const ulong start = __atomic_fetch_add(&queue->used, bytes, __ATOMIC_RELAXED);
    if (start + bytes <= queue->capacity)
        return (global struct WeftDeviceCommand*)((global uchar*)(queue + 1) + start);
    if (start <= queue->capacity)
        queue->full_at = start;
    return (global struct WeftDeviceCommand*)0;
}

INLINE int append(Queue queue, ulong parent, const private Request* request) {
    const int status = check(queue, request);
    if (status != CLK_SUCCESS)
        return status;
    // One reference is the caller's and one the command's.
    const Event event = request->event ? newEvent(queue, 2, false) : (Event)0;
    if (request->event && !event)
        return CLK_EVENT_ALLOCATION_FAILURE;
    const uint literalBytes = request->literalBytes;
    const ulong bytes =
        sizeof(struct WeftDeviceCommand) + 8 * ((ulong)request->waits + request->locals + (literalBytes + 7) / 8);
    global struct WeftDeviceCommand* command = makeRoom(queue, bytes);
    if (!command) {
        if (event)
            release(queue, event, 2);
        return CLK_DEVICE_QUEUE_FULL;
    }

    command->bytes = bytes;
    command->block = request->block;
    command->waits = request->waits;
    command->literal_bytes = literalBytes;
    command->parent = parent;
    command->event = (ulong)event;
    global ulong* rest = (global ulong*)(command + 1);
    for (uint index = 0; index < request->waits; ++index)
        retain((Event)(*rest++ = request->waitList[index]));
    for (uint index = 0; index < request->locals; ++index)
        *rest++ = request->localSizes[index];
    if (request->block >= 0) {
        command->range = *request->range;
        __builtin_memcpy(rest, request->literal, literalBytes);
    }
    if (event)
        *request->event = (ulong)event;
    return CLK_SUCCESS;
}

RARE int submit(Queue queue, ulong parent, ulong target, ulong block, Range range, Literal literal, uint waits,
                const ulong* waitList, ulong* event, uint locals, const private size_t* localSizes) {
    const uint literalBytes = !literal ? 0 : block >> 32 != 0 ? block >> 32 : literal->bytes;
    const Request request = {target, block, literalBytes, waits, locals, waitList, event, range, literal, localSizes};
    const int status = append(queue, parent, &request);
    return status == CLK_SUCCESS || queue->detailed_errors ? status : CLK_ENQUEUE_FAILURE;
}

// A child never starts before its parent has ended, which satisfies all the flags.
int __enqueue_kernel_events_varargs(private void* queue, int, Range range, uint waits, const ulong* waitList,
                                    ulong* event, void* block, Literal literal, uint locals,
                                    const private size_t* localSizes) {
    return submit(ownQueue(), __weft_enqueuer()->command, (ulong)queue, (ulong)block, range, literal, waits, waitList,
                  event, locals, localSizes);
}

int __enqueue_kernel_basic_events(private void* queue, int flags, Range range, uint waits, const ulong* waitList,
                                  ulong* event, void* block, Literal literal) {
    return __enqueue_kernel_events_varargs(queue, flags, range, waits, waitList, event, block, literal, 0, 0);
}

int __enqueue_kernel_varargs(private void* queue, int flags, Range range, void* block, Literal literal, uint locals,
                             const private size_t* localSizes) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, NULL, NULL, block, literal, locals, localSizes);
}

int __enqueue_kernel_basic(private void* queue, int flags, Range range, void* block, Literal literal) {
    return __enqueue_kernel_varargs(queue, flags, range, block, literal, 0, 0);
}

BUILTIN int enqueue_marker(queue_t queue, uint waits, const clk_event_t* waitList, clk_event_t* event) {
    return submit(ownQueue(), __weft_enqueuer()->command, BITS_OF(queue), -1, 0, NULL, waits, (const ulong*)waitList,
                  (ulong*)event, 0, 0);
}

BUILTIN queue_t get_default_queue(void) {
    ulong bits = ownQueue()->default_queue;
    return AS_HANDLE(queue_t, bits);
}

uint __get_kernel_work_group_size_impl(void*, Literal) {
    return ownQueue()->max_group_size;
}

uint __get_kernel_preferred_work_group_size_multiple_impl(void*, Literal) {
    return ownQueue()->group_multiple;
}

/// A local size that is left open is taken to be the largest that could be chosen.
INLINE uint largestGroup(Range range) {
    ulong items = groupItems(range);
    if (items == 0) {
        items = 1;
        for (uint axis = 0; axis < range->dimensions && axis < 3; ++axis)
            items *= min(range->global_size[axis], 1UL << 20);
    }
    return min(items, (ulong)ownQueue()->max_group_size);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(Range range, void*, Literal) {
    return min(largestGroup(range), ownQueue()->sub_group_width);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(Range range, void*, Literal) {
    return (largestGroup(range) + ownQueue()->sub_group_width - 1) / ownQueue()->sub_group_width;
}
