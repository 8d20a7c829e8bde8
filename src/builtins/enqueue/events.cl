// The event functions. Where the specification leaves an invalid event undefined, they do nothing.
#include "enqueue/events.h"

#define EVENT eventAt(ownQueue(), BITS_OF(handle))

BUILTIN clk_event_t create_user_event(void) {
    const Event event = newEvent(ownQueue(), 1, true);
    ulong bits = event ? (ulong)event : ULONG_MAX;
    return AS_HANDLE(clk_event_t, bits);
}

BUILTIN bool is_valid_event(clk_event_t handle) {
    return EVENT;
}

BUILTIN void retain_event(clk_event_t handle) {
    const Event event = EVENT;
    if (event)
        retain(event);
}

BUILTIN void release_event(clk_event_t handle) {
    const Event event = EVENT;
    if (event)
        release(ownQueue(), event, 1);
}

BUILTIN void set_user_event_status(clk_event_t handle, int status) {
    const Event event = EVENT;
    int unset = CL_SUBMITTED;
    if (event && event->is_user && status <= CL_COMPLETE &&
        __atomic_compare_exchange_n(&event->status, &unset, status, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        event->next_signalled = __atomic_exchange_n(&ownQueue()->signalled, (ulong)event, __ATOMIC_RELAXED);
}

BUILTIN void capture_event_profiling_info(clk_event_t handle, clk_profiling_info name, global void* value) {
    const Event event = EVENT;
    if (!event || name != CLK_PROFILING_COMMAND_EXEC_TIME)
        return;
    if (event->status > CL_COMPLETE)
        event->times_wanted = (ulong)value;
    else
        __builtin_memcpy(value, event->times, sizeof event->times);
}
