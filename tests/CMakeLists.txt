find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(host)
add_subdirectory(compiler)
add_subdirectory(builtins)
add_subdirectory(runtime)
add_subdirectory(conformance)
add_subdirectory(differential)
add_subdirectory(cuda)
add_subdirectory(command)
add_subdirectory(debugging)

# These need Clang's own run-time libraries.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_subdirectory(fuzz)
    add_subdirectory(sanitizers)
endif()
