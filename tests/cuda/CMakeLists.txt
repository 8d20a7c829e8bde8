# What can be tested of the GPU device without a GPU.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-cuda-tests ${sources})
target_link_libraries(weft-cuda-tests PRIVATE weft_cpu weft_cuda GTest::gmock GTest::gtest_main)
target_compile_options(weft-cuda-tests PRIVATE -O0)
weft_precompile(weft-cuda-tests ${WEFT_STANDARD_HEADERS} <gmock/gmock.h>)
gtest_discover_tests(weft-cuda-tests TEST_PREFIX cuda/ DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")
