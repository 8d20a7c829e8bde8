find_package(SPIRV-Tools REQUIRED)

weft_host_program(weft-conformance harness/test.hpp)
target_link_libraries(weft-conformance PRIVATE GTest::gmock GTest::gtest SPIRV-Tools-static)
# The driver does the work, and optimising the assertions would triple the time to build them.
target_compile_options(weft-conformance PRIVATE -O0)

# On the CPU each test has a process of its own, so that a crash fails that test alone.
gtest_discover_tests(weft-conformance TEST_PREFIX cpu/ DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    TEST_FILTER -Checker*
    EXTRA_ARGS --vendors "${WEFT_TEST_VENDORS}" --device cpu
    PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")

# Short launches never get hot, so the compiler's tests run once more on tuned code.
foreach(suite Transformations Barriers InactiveLanes WrappingIndices DivisionByZero PrivateArrays Waiting GeneratedCode
        Vectors Faults)
    add_test(NAME cpu/tuned/${suite}
        COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device cpu --filter "${suite}.*")
    set_tests_properties(cpu/tuned/${suite} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE};WEFT_TUNING=always")
endforeach()

add_test(NAME cpu/tuned/TallTiles
    COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device cpu --filter "Transformations.*")
set_tests_properties(cpu/tuned/TallTiles PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE};WEFT_TUNING=always;WEFT_TILE=4x1x4")

# weft_cpu_test(NAME FILTER LAUNCHER...) runs tests in a process that the launcher, an env or the like, sets up.
function(weft_cpu_test name filter)
    add_test(NAME cpu/${name}
        COMMAND ${ARGN} $<TARGET_FILE:weft-conformance> --vendors "${WEFT_TEST_VENDORS}" --device cpu --filter "${filter}")
    set_tests_properties(cpu/${name} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")
endfunction()

weft_cpu_test(checked/quick "Checker*" env WEFT_CHECK=1 "WEFT_CHECK_LOG=${CMAKE_CURRENT_BINARY_DIR}/findings.txt")
weft_cpu_test(checked/tuned "Checker*" env WEFT_CHECK=1 WEFT_TUNING=always)
weft_cpu_test(checked/children "DeviceEnqueue.Children*:DeviceEnqueue.Each*" env WEFT_CHECK=1)
weft_cpu_test(tuned/extensions "Pipes.*:DeviceEnqueue.Each*:IntelSubGroups.*Blocks*" env WEFT_TUNING=always)

weft_cpu_test(hosts/empty-environment "Basic.*" env -i)
weft_cpu_test(hosts/one-cpu "Resources.Threads*:Stress.*" taskset --cpu-list 0)
# Each defines many of the symbols that the driver holds, and LLVM aborts if its options are registered twice.
weft_cpu_test(hosts/same-llvm "Basic.*" env WEFT_CACHE=off "LD_PRELOAD=${WEFT_LLVM_LIB_DIR}/libLLVM.so")
weft_cpu_test(hosts/other-libraries "Basic.*" env WEFT_CACHE=off LD_PRELOAD=libLLVM-15.so.1:libtbb.so.12:libstdc++.so.6)
set_tests_properties(cpu/hosts/other-libraries PROPERTIES SKIP_REGULAR_EXPRESSION "cannot be preloaded")

add_test(NAME gpu/conformance COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent)
set_tests_properties(gpu/conformance PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}" SKIP_RETURN_CODE 77)

foreach(tile 1x1x1 4x1x1)
    add_test(NAME gpu/tuned/${tile} COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent
        --filter "GpuVariants.*Row*:GpuVariants.Small*:Transformations.*:PrivateArrays.*")
    set_tests_properties(gpu/tuned/${tile} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE};WEFT_TUNING=always;WEFT_TILE=${tile}"
        SKIP_RETURN_CODE 77)
endforeach()

foreach(test RunningOutOfMemoryLosesNothing AFaultFailsItsEventAndSparesTheHost)
    add_test(NAME gpu/${test} COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent
        --gtest_also_run_disabled_tests --filter "GpuAlone.*${test}")
    set_tests_properties(gpu/${test} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}" SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endforeach()
