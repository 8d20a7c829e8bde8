weft_host_program(weft-differential program.hpp)

# Several entries, so that CTest can run them side by side.
foreach(first RANGE 1 100 20)
    math(EXPR last "${first} + 19")
    add_test(NAME cpu/differential/${first}-${last}
        COMMAND weft-differential --vendors "${WEFT_TEST_VENDORS}" --device cpu --seeds ${first}-${last}
            --cpu native,x86-64-v4,x86-64-v3,x86-64-v2)
    set_tests_properties(cpu/differential/${first}-${last} PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")
endforeach()

add_test(NAME cpu/differential/rivals
    COMMAND weft-differential --vendors "${WEFT_TEST_VENDORS}" --device cpu --seeds 101-115 --tile auto --tuning 2,3,4)
set_tests_properties(cpu/differential/rivals PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}")

add_test(NAME gpu/differential COMMAND weft-differential --vendors "${WEFT_TEST_VENDORS}" --device gpu --skip-if-absent
    --seeds 1-20 --tile auto,1x2x1,1x4x1,1x1x2,1x2x2,1x4x4)
add_test(NAME gpu/differential/rivals COMMAND weft-differential --vendors "${WEFT_TEST_VENDORS}" --device gpu
    --skip-if-absent --seeds 21-40 --tile auto --tuning 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17)
set_tests_properties(gpu/differential gpu/differential/rivals
    PROPERTIES ENVIRONMENT "${WEFT_TEST_CACHE}" SKIP_RETURN_CODE 77)
