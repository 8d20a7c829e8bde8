# Ordinary OpenCL programs: they link the ICD loader, and nothing of Weft's.

find_package(OpenCL REQUIRED)

add_executable(example-matrix-product matrix_product.c)
add_executable(example-mandelbrot mandelbrot.cpp)
add_executable(example-two-devices two_devices.cpp)

foreach(example matrix-product mandelbrot two-devices)
    target_link_libraries(example-${example} PRIVATE OpenCL::OpenCL)
    add_test(NAME examples/${example} COMMAND example-${example})
endforeach()
add_test(NAME examples/blur COMMAND "${WEFT_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/blur.py")

foreach(example matrix-product mandelbrot two-devices blur)
    set_tests_properties(examples/${example} PROPERTIES
        ENVIRONMENT "OCL_ICD_VENDORS=${WEFT_TEST_VENDORS};${WEFT_TEST_CACHE}")
endforeach()
