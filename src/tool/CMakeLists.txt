find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-command ${sources})
add_dependencies(weft-command weft)
target_link_libraries(weft-command PRIVATE weft_support CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(weft-command PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# It opens the library by name. Unlike a RUNPATH, an RPATH outranks LD_LIBRARY_PATH, which may lead to another Weft.
file(RELATIVE_PATH library_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(weft-command PROPERTIES OUTPUT_NAME weft
    BUILD_RPATH "$ORIGIN/../lib" INSTALL_RPATH "$ORIGIN/${library_folder}")
target_link_options(weft-command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--disable-new-dtags)

# The manual page takes its settings from their one declaration.
set(settings "${PROJECT_SOURCE_DIR}/src/support/settings.def")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${settings}")
file(READ "${settings}" declarations)
string(REGEX REPLACE "//[^\n]*\n+" "" declarations "${declarations}")
string(REGEX REPLACE "WEFT_SETTING\\([^\"]+\"([A-Z_]+)\",[ \n]+\"([^\"]+)\"\\)" ".TP\n.B \\1\n\\2"
    WEFT_MANUAL_SETTINGS "${declarations}")
string(STRIP "${WEFT_MANUAL_SETTINGS}" WEFT_MANUAL_SETTINGS)
configure_file(weft.1 "${PROJECT_BINARY_DIR}/weft.1" @ONLY)
