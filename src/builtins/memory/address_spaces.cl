// Clang turns to_global, to_local and to_private into calls to the first three.
#include "numeric/overloads.h"

global void* __to_global(void* pointer) {
    return __weft_is_local(pointer) || __weft_is_private(pointer) ? (global void*)0 : (global void*)pointer;
}

local void* __to_local(void* pointer) {
    return __weft_is_local(pointer) ? (local void*)pointer : (local void*)0;
}

private
void* __to_private(void* pointer) {
    return __weft_is_private(pointer) ? (private void*)pointer : (private void*)0;
}

BUILTIN cl_mem_fence_flags get_fence(const void* pointer) {
    return __weft_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(void* pointer) {
    return get_fence((const void*)pointer);
}
