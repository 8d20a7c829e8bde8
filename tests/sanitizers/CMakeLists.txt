# The driver again, with its runtime layers under a sanitizer. The compiler's libraries are the ordinary ones.

find_package(SPIRV-Tools REQUIRED)

foreach(layer weft_support weft_core weft_cpu weft)
    get_target_property(sources ${layer} SOURCES)
    list(APPEND runtime_sources ${sources})
endforeach()
# Only the weft command calls these.
list(FILTER runtime_sources EXCLUDE REGEX "/inspect/")

set(suites Stress Events Buffers Queues Contexts Devices Programs Kernels CommandBuffers Semaphores SharedMemory
    UnifiedMemory ImageObjects DeviceEnqueue Pipes Variants Faults)
list(TRANSFORM suites APPEND ".*")
list(JOIN suites ":" filter)
# A sanitizer reports the host's own fault, and exits.
string(APPEND filter "-Faults.OfTheHostStillKillIt")

add_library(weft_sanitizer_settings OBJECT settings.cpp)

# weft_sanitized(NAME SANITIZERS) makes weft-conformance-NAME, and a driver for it in vendors-NAME.
function(weft_sanitized name sanitizers)
    set(flags -fsanitize=${sanitizers} -fno-sanitize=vptr,function -fno-sanitize-recover=all)
    add_library(weft-${name} SHARED ${runtime_sources})
    # clang-tidy would check a file once for each way that it is compiled.
    set_target_properties(weft-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    # Most of a file's time goes to templates that all use. So the runtime's local names must not clash between files.
    set_target_properties(weft-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
    target_compile_definitions(weft-${name} PRIVATE "$<TARGET_PROPERTY:weft,COMPILE_DEFINITIONS>")
    target_compile_options(weft-${name} PRIVATE ${flags} -O0 -gline-tables-only -fno-omit-frame-pointer
        "SHELL:-Xclang -fno-pch-timestamp")
    target_precompile_headers(weft-${name} PRIVATE runtime_headers.hpp)
    target_link_libraries(weft-${name} PRIVATE "$<TARGET_PROPERTY:weft,LINK_LIBRARIES>")
    target_link_options(weft-${name} PRIVATE ${flags} LINKER:-Bsymbolic,--gc-sections,-z,nodelete,--build-id
        "LINKER:--wrap=__cxa_atexit,--undefined-version,--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map")
    file(GENERATE OUTPUT "${WEFT_TEST_VENDORS}-${name}/weft.icd" CONTENT "$<TARGET_FILE:weft-${name}>\n")

    add_executable(weft-conformance-${name} $<TARGET_OBJECTS:weft-conformance>)
    # The sanitizer intercepts `throw`, so the program and the driver must have one C++ library between them.
    target_link_libraries(weft-conformance-${name} PRIVATE weft_sanitizer_settings stdc++ gcc_s
        "$<TARGET_PROPERTY:weft-conformance,LINK_LIBRARIES>")
    target_link_options(weft-conformance-${name} PRIVATE ${flags})
    add_dependencies(weft-conformance-${name} weft-${name})

    add_test(NAME sanitizers/${name} COMMAND weft-conformance-${name} --vendors "${WEFT_TEST_VENDORS}-${name}"
        --device cpu --filter "${filter}")
    set_tests_properties(sanitizers/${name} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE};WEFT_THREADS=4")
endfunction()

weft_sanitized(asan address,undefined)
weft_sanitized(tsan thread)
