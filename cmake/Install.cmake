# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(OUTPUT htscan.1 htscan.bash DEPENDS htscan
                   COMMAND htscan help man > htscan.1
                   COMMAND htscan help completion > htscan.bash)
add_custom_target(manual ALL DEPENDS htscan.1 htscan.bash)

install(TARGETS htscan)
install(TARGETS library EXPORT htscan-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/htscan.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/htscan.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/htscan.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME htscan)
install(FILES src/report/scan.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/htscan)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/htscan)
install(EXPORT htscan-targets NAMESPACE htscan:: FILE htscan-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(htscan-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/htscan-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds for any prefix given at install time.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/htscan.pc.in htscan.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/htscan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_PACKAGE_CONTACT "The htscan maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Tells, offline and without a trusted copy, whether third-party Verilog or a
netlist holds a hardware Trojan, where, why, and which inputs fire it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS iverilog)
set(CPACK_STRIP_FILES ON)
include(CPack)
