// What a call to printf becomes; compiler/program/printf.hpp describes the records.
#include "primitives.h"

#define RARE __attribute__((noinline, cold))

/// The size of a string and its terminator, in whole words.
RARE uint __weft_string_bytes(const char* text) {
    uint length = 0;
    while (text != NULL && text[length] != 0)
        ++length;
    return (length + 4) & ~3u;
}

RARE void __weft_copy_string(global char* to, const char* text, uint bytes) {
    bool ended = text == NULL;
    for (uint index = 0; index < bytes; ++index) {
        to[index] = ended ? 0 : text[index];
        ended = to[index] == 0;
    }
}

/// A record that does not fit takes no room, so the buffer never has holes.
RARE static global char* reserve(global struct WeftPrintfBuffer* buffer, uint bytes) {
    uint used = __atomic_load_n(&buffer->used, __ATOMIC_RELAXED);
    while (bytes <= buffer->capacity - used)
        if (__atomic_compare_exchange_n(&buffer->used, &used, used + bytes, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return (global char*)(buffer + 1) + used;
    return (global char*)0;
}

/// Room for one record, or null if the buffer is full.
global char* __weft_printf_record(uint bytes) {
    return reserve((global struct WeftPrintfBuffer*)__weft_launch()->printf_buffer, bytes);
}
