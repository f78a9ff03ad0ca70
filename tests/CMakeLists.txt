find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB suite_sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(sweep_tests ${suite_sources})
target_include_directories(sweep_tests PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(sweep_tests PRIVATE sweep::sweep sweep_private_headers GTest::gmock_main)
target_precompile_headers(sweep_tests PRIVATE support/support.hpp)
target_compile_options(sweep_tests PRIVATE -O1)  # the suite takes longer to build than to run
sweep_enable_warnings(sweep_tests)
gtest_discover_tests(sweep_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
  PROPERTIES ENVIRONMENT SWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache)

add_executable(cache_probe runtime/cache_probe.cpp)
target_link_libraries(cache_probe PRIVATE sweep::sweep)
sweep_enable_warnings(cache_probe)
add_dependencies(sweep_tests cache_probe)

add_test(NAME Folders.IncludeOnlyWhatTheyMay
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_folders.cmake)

add_subdirectory(compile_fail)
add_subdirectory(package)
add_subdirectory(survey)
if(TARGET sweep::mpi)
  add_subdirectory(mpi)
endif()
if(SWEEP_EXAMPLES)
  add_subdirectory(examples)
endif()
