find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)
include(GoogleTest)

# Tests reach Weft as any program does, through the ICD loader, and leave the user's own cache alone.
set(WEFT_TEST_VENDORS "${PROJECT_BINARY_DIR}/vendors")
set(WEFT_TEST_CACHE "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")

add_subdirectory(host)
add_subdirectory(compiler)
add_subdirectory(builtins)
add_subdirectory(conformance)
add_subdirectory(differential)
