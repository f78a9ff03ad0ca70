include(CMakePackageConfigHelpers)

set(sweep_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sweep)
install(TARGETS sweep EXPORT sweep-targets)
install(DIRECTORY include/sweep TYPE INCLUDE)
install(EXPORT sweep-targets NAMESPACE sweep:: DESTINATION ${sweep_package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/sweep-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sweep-config.cmake ${PROJECT_BINARY_DIR}/sweep-config-version.cmake DESTINATION ${sweep_package_dir})
install(FILES LICENSE TYPE DOC)
