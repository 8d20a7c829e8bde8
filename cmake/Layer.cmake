# weft_layer(NAME DEPENDENCIES...) makes the library weft_NAME from every source file under the current folder.
function(weft_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(weft_${name} STATIC ${sources})
    target_include_directories(weft_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(weft_${name} PUBLIC ${ARGN})
endfunction()

# Gives a library that includes LLVM the precompiled header.
function(weft_precompile_llvm target)
    target_precompile_headers(${target} PRIVATE ${WEFT_LLVM_COMMON_HEADERS})
    # Without this, ccache sees a new header after every checkout.
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
