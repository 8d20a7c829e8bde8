# The parts of the runtime that the API cannot show on a small machine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-runtime-tests ${sources})
target_link_libraries(weft-runtime-tests PRIVATE weft_core GTest::gtest)
target_compile_options(weft-runtime-tests PRIVATE -O0)
weft_precompile(weft-runtime-tests ${WEFT_STANDARD_HEADERS} <gtest/gtest.h>)
gtest_discover_tests(weft-runtime-tests TEST_PREFIX runtime/ DISCOVERY_MODE PRE_TEST)
