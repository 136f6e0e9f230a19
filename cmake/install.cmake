# The headers, and the files that find_package(covey) reads. The wheel has the same layout.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/covey)
install(DIRECTORY cpp/include/covey DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS covey EXPORT covey-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT covey-targets NAMESPACE covey:: DESTINATION ${package_dir})
write_basic_package_version_file(covey-config-version.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/covey-config.cmake cmake/eigen.cmake
              ${PROJECT_BINARY_DIR}/covey-config-version.cmake
        DESTINATION ${package_dir})
