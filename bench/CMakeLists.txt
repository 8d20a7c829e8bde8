find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Tools REQUIRED)

weft_host_program(weft-bench workload.hpp)
target_link_libraries(weft-bench PRIVATE nlohmann_json::nlohmann_json SPIRV-Tools-static)
# Only the drivers are timed, so a quicker build matters more than quicker code.
target_compile_options(weft-bench PRIVATE -O1)
