weft_layer(compiler weft_builtins weft_support weft_llvm)
weft_precompile_llvm(weft_compiler)

# The front end embeds the OpenCL headers of the Clang that it links.
set_source_files_properties(frontend/declarations.cpp PROPERTIES
    COMPILE_OPTIONS "--embed-dir=${WEFT_LLVM_LIB_DIR}/clang/22/include")

find_package(SPIRV-Tools REQUIRED)
target_link_libraries(weft_compiler PRIVATE SPIRV-Tools-static)
