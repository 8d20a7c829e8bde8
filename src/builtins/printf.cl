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

/// One sum rather than a compare-and-swap, which a GPU's threads would retry as often as there are records.
RARE static global char* reserve(global struct WeftPrintfBuffer* buffer, uint bytes) {
    // A record that plainly does not fit takes no room, and leaves it to shorter ones.
    if (__atomic_load_n(&buffer->used, __ATOMIC_RELAXED) + bytes > buffer->capacity)
        return (global char*)0;
    const ulong start = __atomic_fetch_add(&buffer->used, bytes, __ATOMIC_RELAXED);
    global char* record = (global char*)(buffer + 1) + start;
    if (start + bytes <= buffer->capacity)
        return record;
    // Others took the room meanwhile. A size of zero ends the records.
    if (start < buffer->capacity)
        *(global uint*)record = 0;
    return (global char*)0;
}

/// Room for one record, or null if the buffer is full.
global char* __weft_printf_record(uint bytes) {
    return reserve((global struct WeftPrintfBuffer*)__weft_launch()->printf_buffer, bytes);
}
