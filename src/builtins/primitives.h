// The functions that the built-in library leaves undefined: the kernel compiler and the devices give them meaning.
// Everything else in the library is written once, for all devices, in terms of these.
#pragma once

#include "abi.h"

#define WEFT_PURE __attribute__((const))

WEFT_PURE constant struct WeftLaunch* __weft_launch(void);

// Ids within the current part of the launch. item = group * local_size + local.
WEFT_PURE ulong __weft_item_x(void);
WEFT_PURE ulong __weft_item_y(void);
WEFT_PURE ulong __weft_item_z(void);
WEFT_PURE ulong __weft_group_x(void);
WEFT_PURE ulong __weft_group_y(void);
WEFT_PURE ulong __weft_group_z(void);
WEFT_PURE ulong __weft_local_x(void);
WEFT_PURE ulong __weft_local_y(void);
WEFT_PURE ulong __weft_local_z(void);

/// Waits for the whole group, and orders its accesses to local and global memory.
void __weft_barrier(void);

/// The start of the group's local memory, aligned to 128 bytes.
WEFT_PURE local uchar* __weft_local_memory(void);

/// Which memory a generic pointer points into.
WEFT_PURE bool __weft_is_local(const generic void* pointer);
WEFT_PURE bool __weft_is_private(const generic void* pointer);

// A sub-group is a run of __weft_sub_group_width() consecutive local linear ids; a group's last one may be short.
// The width is a power of two up to 32, and becomes a constant.
WEFT_PURE uint __weft_sub_group_width(void);
/// This work-item's place in its sub-group, or on a GPU in its warp; group/lanes.h evens that out.
WEFT_PURE uint __weft_lane(void);
/// The `value` of the work-item at `lane`; unspecified, but harmless, if that one is not taking part.
uint __weft_shuffle(uint value, uint lane);
/// A bit for each lane that takes part and whose `condition` holds.
uint __weft_ballot(bool condition);
/// Waits for the sub-group, and orders its memory accesses.
void __weft_sub_group_barrier(void);

// Facts about the device, which become constants.
WEFT_PURE bool __weft_on_gpu(void);
/// Whether fma() is one instruction. Without it, fma() is still exact, but slow.
WEFT_PURE bool __weft_has_fma(void);

// The GPU's approximate instructions. Only code under __weft_on_gpu() may call them; they may flush denormals.
WEFT_PURE float __weft_approx_exp2(float x);
WEFT_PURE float __weft_approx_log2(float x);
WEFT_PURE float __weft_approx_sin(float x);
WEFT_PURE float __weft_approx_cos(float x);
WEFT_PURE float __weft_approx_sqrt(float x);
WEFT_PURE float __weft_approx_rsqrt(float x);
WEFT_PURE float __weft_approx_reciprocal(float x);
// These two keep denormals, and are within 2 ulp everywhere.
WEFT_PURE float __weft_approx_full_divide(float x, float y);
WEFT_PURE float __weft_approx_full_sqrt(float x);
