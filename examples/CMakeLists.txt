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
set_tests_properties(examples/blur PROPERTIES LABELS python)

foreach(example matrix-product mandelbrot two-devices blur)
    set_tests_properties(examples/${example} PROPERTIES
        ENVIRONMENT "OCL_ICD_VENDORS=${WEFT_TEST_VENDORS};${WEFT_TEST_CACHE}")
endforeach()

if(BUILD_TESTING)
    find_package(MPI COMPONENTS C)
endif()
if(MPI_FOUND)
    add_executable(example-mpi-ranks mpi_ranks.c)
    target_link_libraries(example-mpi-ranks PRIVATE OpenCL::OpenCL MPI::MPI_C)
    # With a rank for each core, and all of them free to use every core, each must take one thread.
    cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
    add_test(NAME examples/mpi-ranks COMMAND "${MPIEXEC_EXECUTABLE}" -n ${cores} --oversubscribe --bind-to none
        --allow-run-as-root --mca btl self,vader $<TARGET_FILE:example-mpi-ranks>)
    set_tests_properties(examples/mpi-ranks PROPERTIES FAIL_REGULAR_EXPRESSION ": ([2-9]|[0-9][0-9]+) thread"
        ENVIRONMENT "OCL_ICD_VENDORS=${WEFT_TEST_VENDORS};${WEFT_TEST_CACHE}")
endif()
