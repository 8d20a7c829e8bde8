cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options(-Wall -Wextra -Wshadow -ffunction-sections -fdata-sections)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(GNUInstallDirs)
include(cmake/LLVM.cmake)
include(cmake/Layer.cmake)

# Debian has no static fmt, and as headers alone it would add seconds to every file that formats anything.
add_library(weft_fmt STATIC cmake/fmt.cpp)
target_include_directories(weft_fmt SYSTEM PUBLIC "$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>")

add_subdirectory(src/support)
add_subdirectory(src/builtins)
add_subdirectory(src/compiler)
add_subdirectory(src/core)
add_subdirectory(src/cpu)
add_subdirectory(src/cuda)
add_subdirectory(src/api)
add_subdirectory(src/inspect)
add_subdirectory(src/tool)
include(cmake/Install.cmake)

# Tests reach Weft as any program does, through the ICD loader, and leave the user's own cache alone.
set(WEFT_TEST_VENDORS "${PROJECT_BINARY_DIR}/vendors")
set(WEFT_TEST_CACHE "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
# ./dev test makes this environment from requirements.txt.
set(WEFT_TEST_PYTHON "${PROJECT_BINARY_DIR}/python/bin/python" CACHE FILEPATH "A Python with PyOpenCL and pytest")

option(BUILD_TESTING "Build the tests and the benchmark" ON)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
add_subdirectory(examples)
