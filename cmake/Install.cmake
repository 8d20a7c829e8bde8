# What `cmake --install` lays out. Only weft.icd depends on where that is, so it is a component of its own.

install(TARGETS weft weft-command COMPONENT files)
install(FILES "${PROJECT_BINARY_DIR}/weft.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT files)
set(documents "${CMAKE_INSTALL_DATAROOTDIR}/doc/weft")
install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION "${documents}" COMPONENT files)
install(DIRECTORY docs examples DESTINATION "${documents}" COMPONENT files
    PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

configure_file(cmake/Register.cmake.in Register.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/Register.cmake" COMPONENT registration)
