file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft SHARED ${sources})
target_link_libraries(weft PRIVATE weft_cpu weft_cuda)
weft_precompile_standard(weft)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(load_order "${CMAKE_CURRENT_SOURCE_DIR}/load_order.ld")
set_target_properties(weft PROPERTIES LINK_DEPENDS "${exports};${load_order}")
target_link_options(weft PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--version-script=${exports},--script=${load_order},--gc-sections,-z,defs"
    # The loader has functions of the same names, which must not stand in for these.
    LINKER:-Bsymbolic
    # Worker threads may still be running when the host unloads the library.
    LINKER:-z,nodelete
    LINKER:--wrap=__cxa_atexit
    # The disk cache is keyed on it.
    LINKER:--build-id
    # A smaller table to read when the library is loaded.
    LINKER:-z,pack-relative-relocs)

# OCL_ICD_VENDORS=build/vendors runs any program on this build.
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/weft.icd" CONTENT "$<TARGET_FILE:weft>\n")
