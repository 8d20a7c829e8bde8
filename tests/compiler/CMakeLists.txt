file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-compiler-tests ${sources})
target_link_libraries(weft-compiler-tests PRIVATE weft_cpu_codegen weft_core weft_compiler GTest::gtest_main)
target_precompile_headers(weft-compiler-tests REUSE_FROM weft_compiler)
target_compile_options(weft-compiler-tests PRIVATE -fPIC "$<TARGET_PROPERTY:weft_compiler,COMPILE_OPTIONS>")
set_target_properties(weft-compiler-tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)

add_test(NAME compiler COMMAND weft-compiler-tests)
set_tests_properties(compiler PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")
