weft_host_program(weft-conformance harness/test.hpp)
target_link_libraries(weft-conformance PRIVATE GTest::gmock GTest::gtest)
# The driver does the work, and optimising the assertions would triple the time to build them.
target_compile_options(weft-conformance PRIVATE -O0)

# On the CPU each test has a process of its own, so that a crash fails that test alone.
gtest_discover_tests(weft-conformance TEST_PREFIX cpu/ DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    EXTRA_ARGS --vendors "${WEFT_TEST_VENDORS}" --device cpu
    PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")

add_test(NAME gpu/conformance COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent)
set_tests_properties(gpu/conformance PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}" SKIP_RETURN_CODE 77)

foreach(test RunningOutOfMemoryLosesNothing AFaultFailsItsEventAndSparesTheHost)
    add_test(NAME gpu/${test} COMMAND weft-conformance --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent
        --gtest_also_run_disabled_tests --filter "GpuAlone.*${test}")
    set_tests_properties(gpu/${test} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}" SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endforeach()
