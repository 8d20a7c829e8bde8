add_executable(weft-debuggee debuggee.cpp)
target_link_libraries(weft-debuggee PRIVATE weft_host)
target_compile_options(weft-debuggee PRIVATE -O0)

add_test(NAME debugging/gdb COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/gdb-session" $<TARGET_FILE:weft-debuggee>)
set_tests_properties(debugging/gdb PROPERTIES ENVIRONMENT "OCL_ICD_VENDORS=${WEFT_TEST_VENDORS};${WEFT_TEST_CACHE}")
