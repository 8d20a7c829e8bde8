# Only the code generator sees LLVM, so it is a library of its own.
add_subdirectory(codegen)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_cuda STATIC ${sources})
target_link_libraries(weft_cuda PUBLIC weft_core weft_cuda_codegen ${CMAKE_DL_LIBS})
weft_precompile_standard(weft_cuda)
