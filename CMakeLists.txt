cmake_minimum_required(VERSION 3.22)
project(sweep VERSION 0.1.0 DESCRIPTION "Fused scan pipelines for GPUs" LANGUAGES CXX)

option(SWEEP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SWEEP_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SWEEP_BENCHMARK "Build the benchmark, which needs nvcc" OFF)
option(SWEEP_MPI "Provide sweep::mpi if there is an MPI" ON)
option(SWEEP_WARNINGS_AS_ERRORS "Make warnings in sweep's own code errors" OFF)

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19))
  message(FATAL_ERROR "sweep needs g++ 12 or clang 19, or later. Name one with CXX, in a fresh build directory.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Warnings.cmake)

add_library(sweep)
add_library(sweep::sweep ALIAS sweep)
target_compile_features(sweep PUBLIC cxx_std_20)
target_include_directories(sweep
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sweep
  PUBLIC Boost::headers
  PRIVATE $<BUILD_INTERFACE:sweep_private_headers> Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(sweep PROPERTIES
  POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Otherwise g++ inlines no exported function into position-independent code.
target_compile_options(sweep PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
sweep_enable_warnings(sweep)

add_subdirectory(dsl)
add_subdirectory(jit)
include(cmake/Mpi.cmake)
include(cmake/Install.cmake)

if(SWEEP_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SWEEP_BENCHMARK)
  add_subdirectory(tests/bench)
endif()
