#include "builtins/archive.hpp"

asm(".pushsection .rodata.weft_builtins, \"a\"\n"
    ".balign 8\n"
    "weftBuiltinsBegin:\n"
    ".incbin \"" WEFT_BUILTINS_FILE "\"\n"
    "weftBuiltinsEnd:\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const char weftBuiltinsBegin[];
[[gnu::visibility("hidden")]] extern const char weftBuiltinsEnd[];
}

namespace weft::builtins {

Archive embeddedLibrary() {
    return Archive(std::string_view(weftBuiltinsBegin, weftBuiltinsEnd));
}

} // namespace weft::builtins
