// The queue and the events, as kernels handle them.
#pragma once

#include "enqueue/abi.h"
#include "extracted.h"
#include "numeric/overloads.h"

#define RARE static __attribute__((noinline, cold, unused))

typedef global struct WeftDeviceQueue* Queue;
typedef global struct WeftDeviceEvent* Event;

/// Handles are 64-bit words in a type that allows no cast.
#define BITS_OF(handle) (*(private ulong*)&(handle))
#define AS_HANDLE(Type, bits) (*(private Type*)&(bits))

INLINE Queue ownQueue(void) {
    return (Queue)__weft_enqueuer()->queue;
}

/// Null unless `handle` is that of an event with a reference.
INLINE Event eventAt(Queue queue, ulong handle) {
    const ulong offset = handle - queue->events;
    const ulong made =
        __builtin_elementwise_min(__atomic_load_n(&queue->fresh_events, __ATOMIC_RELAXED), queue->max_events);
    const bool exists = offset % sizeof(struct WeftDeviceEvent) == 0 && offset / sizeof(struct WeftDeviceEvent) < made;
    return exists && __atomic_load_n(&((Event)handle)->references, __ATOMIC_RELAXED) != 0 ? (Event)handle : (Event)0;
}

/// Null if there is none left. Nothing joins the list of unused events while kernels run, so a plain pop is safe.
RARE Event newEvent(Queue queue, uint references, bool isUser) {
    ulong found = __atomic_load_n(&queue->unused, __ATOMIC_RELAXED);
    while (found != 0 && !__atomic_compare_exchange_n(&queue->unused, &found, ((Event)found)->next_unused, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    Event event = (Event)found;
    if (found == 0) {
        const ulong index = __atomic_fetch_add(&queue->fresh_events, 1, __ATOMIC_RELAXED);
        if (index >= queue->max_events)
            return (Event)0;
        event = (Event)queue->events + index;
    }
    event->references = references;
    event->status = CL_SUBMITTED;
    event->is_user = isUser;
    event->times[0] = event->times[1] = event->times_wanted = 0;
    return event;
}

INLINE void retain(Event event) {
    __atomic_fetch_add(&event->references, 1, __ATOMIC_RELAXED);
}

INLINE void release(Queue queue, Event event, uint references) {
    if (__atomic_fetch_sub(&event->references, references, __ATOMIC_RELAXED) == references)
        event->next_unused = __atomic_exchange_n(&queue->released, (ulong)event, __ATOMIC_RELAXED);
}
