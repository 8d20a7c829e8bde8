// cl_khr_kernel_clock. A CPU's cores share one counter. On a GPU each multiprocessor counts its own cycles, and only
// the timer is common to all.
#include "numeric/overloads.h"

#define CLOCK(scope, ticks)                                                                                            \
    BUILTIN ulong clock_read_##scope(void) {                                                                           \
        return ticks;                                                                                                  \
    }                                                                                                                  \
    BUILTIN uint2 clock_read_hilo_##scope(void) {                                                                      \
        return as_uint2(clock_read_##scope());                                                                         \
    }

CLOCK(device, __weft_on_gpu() ? __builtin_readsteadycounter() : __builtin_readcyclecounter())
CLOCK(work_group, __builtin_readcyclecounter())
CLOCK(sub_group, __builtin_readcyclecounter())
