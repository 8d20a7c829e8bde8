# weft_layer(NAME DEPENDENCIES...) makes the library weft_NAME from every source file under the current folder.
function(weft_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(weft_${name} STATIC ${sources})
    target_include_directories(weft_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(weft_${name} PUBLIC ${ARGN})
endfunction()

# weft_precompile(TARGET HEADERS...) has them parsed once. That saves more than half of the time to compile a typical
# file, and clang-tidy gains too.
function(weft_precompile target)
    target_precompile_headers(${target} PRIVATE ${ARGN})
    # Without this, ccache sees a new header after every checkout.
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

# Gives a library that includes LLVM the precompiled header.
function(weft_precompile_llvm target)
    weft_precompile(${target} ${WEFT_LLVM_COMMON_HEADERS})
endfunction()

set(WEFT_STANDARD_HEADERS <algorithm> <array> <atomic> <chrono> <functional> <map> <memory> <mutex> <optional> <span>
    <string> <thread> <unordered_map> <vector> <fmt/format.h>)

# Gives any other part of the driver the one of weft_support.
function(weft_precompile_standard target)
    target_precompile_headers(${target} REUSE_FROM weft_support)
endfunction()
