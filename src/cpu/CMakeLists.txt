add_subdirectory(codegen)

# Not weft_layer: that would take in the code generator, which alone here includes LLVM.
file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp)
add_library(weft_cpu STATIC ${sources})
target_link_libraries(weft_cpu PUBLIC weft_cpu_codegen weft_core)
weft_precompile_standard(weft_cpu)
