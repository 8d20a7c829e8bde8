find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(host)
add_subdirectory(compiler)
add_subdirectory(builtins)
add_subdirectory(conformance)
add_subdirectory(differential)
