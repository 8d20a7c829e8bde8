// Functions that the library leaves undefined, and that vanish when a kernel is extracted from its program.
#pragma once

#include "primitives.h"

/// The work-group functions' share of local memory. Only functions named work_group_* and
/// __work_group_reserve_* may use it: their names are what reserves it.
WEFT_PURE local struct WeftGroupScratch* __weft_group_scratch(void);

/// Only the functions that compiler/program/blocks.cpp lists may use it.
WEFT_PURE constant struct WeftEnqueuer* __weft_enqueuer(void);

// What an opaque handle really is. image/functions.cl declares the same for each type of image.
WEFT_PURE __attribute__((overloadable)) uint __weft_unwrap(sampler_t sampler);
