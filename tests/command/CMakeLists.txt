# The weft command, traces and packages, tested from outside with pytest.

# A CUDA driver that lacks every function.
file(GENERATE OUTPUT old_cuda.c CONTENT "int nothing;\n")
add_library(weft-old-cuda SHARED "${CMAKE_CURRENT_BINARY_DIR}/old_cuda.c")
set_target_properties(weft-old-cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/old-cuda")

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "command/\\1" name "${file}")
    add_test(NAME ${name} COMMAND "${WEFT_TEST_PYTHON}" -m pytest "${file}")
    set_tests_properties(${name} PROPERTIES LABELS python
        ENVIRONMENT "WEFT_TEST_BUILD=${PROJECT_BINARY_DIR};${WEFT_TEST_CACHE}")
endforeach()
