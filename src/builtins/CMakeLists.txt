# The built-in library. Each .cl file becomes an archive of small bitcode modules, as does libclc; the archives are
# merged, and weft_builtins embeds the result.

find_program(WEFT_CLANG NAMES clang PATHS "${WEFT_LLVM_BIN_DIR}" NO_DEFAULT_PATH REQUIRED)
find_file(WEFT_LIBCLC nvptx64--.bc PATHS /usr/lib/clc REQUIRED)

# The packer runs only during the build, so it takes the shared LLVM, which is much quicker to link.
weft_llvm_config(llvm_shared --link-shared --libfiles)
add_executable(weft-pack-builtins archive.cpp packer/libclc.cpp packer/main.cpp packer/split.cpp)
set_target_properties(weft-pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(weft-pack-builtins PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(weft-pack-builtins SYSTEM PRIVATE "${llvm_include_dir}")
target_link_libraries(weft-pack-builtins PRIVATE ${llvm_shared})

# The packer chooses the passes. Only opencl-c.h lets a file define some overloads of a name and call the others.
# spirv64 has the ABI of spir64, and also gives atomics their scopes. C23 lets a parameter go unnamed.
set(opencl_flags
    --target=spirv64-unknown-unknown -x cl -cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h -Xclang -cl-ext=+all
    -O2 -Xclang -disable-llvm-passes -fno-strict-aliasing -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
    -Xclang -no-enable-noundef-analysis
    -Wall -Wextra -Werror -Wno-c23-extensions -I "${CMAKE_CURRENT_SOURCE_DIR}" -I "${PROJECT_SOURCE_DIR}/src")

# weft_builtin_unit(SOURCE SUFFIX FLAGS...) adds one archive to `packs`.
function(weft_builtin_unit source suffix)
    string(REPLACE "/" "." unit "${source}${suffix}")
    add_custom_command(OUTPUT "${unit}.pack"
        COMMAND "${WEFT_CLANG}" ${opencl_flags} ${ARGN} -MMD -MF "${unit}.d" -MT "${unit}.pack"
            -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${unit}.bc"
        COMMAND weft-pack-builtins unit "${unit}.pack" "${unit}.bc"
        DEPENDS "${source}" weft-pack-builtins
        DEPFILE "${CMAKE_CURRENT_BINARY_DIR}/${unit}.d"
        COMMENT "Building built-ins ${unit}" VERBATIM)
    set(packs ${packs} "${unit}.pack" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
foreach(source IN LISTS sources)
    if(source MATCHES "^numeric/real/")
        weft_builtin_unit("${source}" .float -DREAL_BITS=32)
        weft_builtin_unit("${source}" .double -DREAL_BITS=64)
    else()
        weft_builtin_unit("${source}" "")
    endif()
endforeach()

add_custom_command(OUTPUT libclc.pack
    COMMAND weft-pack-builtins libclc libclc.pack "${WEFT_LIBCLC}"
    DEPENDS "${WEFT_LIBCLC}" weft-pack-builtins VERBATIM)

set(library "${CMAKE_CURRENT_BINARY_DIR}/library.pack")
add_custom_command(OUTPUT "${library}"
    COMMAND weft-pack-builtins merge "${library}" libclc.pack ${packs}
    DEPENDS libclc.pack ${packs} VERBATIM)

add_library(weft_builtins STATIC archive.cpp embedded.cpp "${library}")
target_include_directories(weft_builtins PUBLIC "${PROJECT_SOURCE_DIR}/src")
set_source_files_properties(embedded.cpp PROPERTIES
    COMPILE_DEFINITIONS "WEFT_BUILTINS_FILE=\"${library}\"" OBJECT_DEPENDS "${library}")
# A compiler cache cannot see the embedded file, and would return an older library.
set_target_properties(weft_builtins PROPERTIES CXX_COMPILER_LAUNCHER "")
