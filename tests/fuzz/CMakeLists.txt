# libFuzzer on the parsers that are Weft's own. Those files are compiled again with coverage and sanitizers, and stand
# in for their ordinary forms.

set(parsers compiler/facts.cpp compiler/frontend/options.cpp compiler/program/printf_format.cpp
    compiler/spirv/module.cpp core/binary.cpp core/cache.cpp support/digest.cpp)
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/src/")
set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)

add_library(weft_fuzzed OBJECT ${parsers})
set_target_properties(weft_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(weft_fuzzed PUBLIC weft_core)
target_compile_options(weft_fuzzed PUBLIC ${flags} -O1 -gline-tables-only)

add_executable(weft-fuzz targets.cpp)
target_link_libraries(weft-fuzz PRIVATE weft_fuzzed)
target_link_options(weft-fuzz PRIVATE ${flags} LINKER:--gc-sections)

foreach(target options binary cache printf spirv)
    add_test(NAME fuzz/${target} COMMAND weft-fuzz --${target} -seed=1 -runs=5000)
endforeach()
