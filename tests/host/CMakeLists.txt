# The host side of an OpenCL program, for the tests and the benchmarks. It knows nothing of Weft.

find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_host STATIC ${sources})
target_include_directories(weft_host PUBLIC ..)
target_link_libraries(weft_host PUBLIC OpenCL::OpenCL weft_fmt Threads::Threads ${CMAKE_DL_LIBS})
# Other vendors' drivers bring a newer libstdc++, and fail to load once the system's is in the process.
target_link_options(weft_host INTERFACE -static-libstdc++ -static-libgcc)

# weft_host_program(NAME HEADER) makes a program from every source file under the current folder.
function(weft_host_program name precompiled_header)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name} ${sources})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE weft_host CLI11::CLI11)
    weft_precompile(${name} ${precompiled_header})
endfunction()
