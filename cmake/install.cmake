include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/varbench)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/varbench)

# Libraries outside the system's folders, such as conda's, must still be found.
set_target_properties(varbench_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS varbench_program)
install(TARGETS varbench EXPORT varbench-targets)
install(EXPORT varbench-targets NAMESPACE varbench:: DESTINATION ${package_dir})
configure_package_config_file(cmake/varbench-config.cmake.in varbench-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(varbench-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/varbench-config.cmake ${PROJECT_BINARY_DIR}/varbench-config-version.cmake
        DESTINATION ${package_dir})

install(DIRECTORY core integrands estimators suites reports DESTINATION ${header_dir}
        FILES_MATCHING PATTERN *.hpp PATTERN *testing.hpp EXCLUDE PATTERN built_in EXCLUDE)
install(DIRECTORY tools/api DESTINATION ${header_dir}/tools FILES_MATCHING PATTERN *.hpp
        REGEX "/(varbench|gtest)\\.hpp$" EXCLUDE)
install(FILES ${varbench_entry_headers} DESTINATION ${header_dir})
install(FILES reports/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/varbench)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The varbench maintainers")
set(CPACK_PACKAGE_FILE_NAME varbench-${PROJECT_VERSION}-${VARBENCH_ARCH})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3, python3-jinja2, python3-matplotlib, python3-plotly")
# What a program that links the library needs.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libbenchmark-dev, libfmt-dev, libpng-dev, libtbb-dev, libxsimd-dev")
# A package for this very CPU would crash on others.
if(NOT VARBENCH_ARCH STREQUAL native)
  include(CPack)
endif()
