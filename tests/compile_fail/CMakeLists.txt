# Each .cpp file here is one misuse: see check.cmake.

file(GLOB cases CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)

set(flags -std=c++20 -fdiagnostics-color=never -I${PROJECT_SOURCE_DIR}/include)
get_target_property(boost_directories Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM boost_directories ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM boost_directories PREPEND -isystem)
list(APPEND flags ${boost_directories})

if(TARGET sweep::mpi)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_directories)
  list(APPEND flags -DSWEEP_TEST_SHARDS ${mpi_directories})
else()
  list(FILTER cases EXCLUDE REGEX "/shard_[^/]*$")
endif()

# Given `-include prelude.hpp`, both compilers take the precompiled file that lies beside it.
set(prelude ${CMAKE_CURRENT_BINARY_DIR}/prelude.hpp)
configure_file(prelude.hpp ${prelude} COPYONLY)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(precompile -fpch-instantiate-templates)
  set(precompiled ${prelude}.pch)
else()
  set(precompiled ${prelude}.gch)
endif()
add_custom_command(OUTPUT ${precompiled}
  COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${precompile} -x c++-header ${prelude} -o ${precompiled}
  DEPENDS ${prelude} ${public_headers}
  COMMENT "Precompiling the header of the compile-fail tests"
  VERBATIM)
add_custom_target(sweep_compile_fail ALL DEPENDS ${precompiled})

set(twins "#include \"prelude.hpp\"\n")
foreach(case IN LISTS cases)
  cmake_path(GET case STEM name)
  add_test(NAME CompileFail.${name}
    COMMAND ${CMAKE_COMMAND} -DCASE=${case} "-DCOMPILE=${CMAKE_CXX_COMPILER};${flags};-include;${prelude}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  string(APPEND twins "namespace ${name}_case {\n#include \"${case}\"  // NOLINT(bugprone-suspicious-include)\n}\n")
endforeach()

# Never built: it lets clang-tidy read all the twins for the price of one.
file(CONFIGURE OUTPUT twins.cpp CONTENT "${twins}" @ONLY)
add_library(sweep_twins OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/twins.cpp)
target_link_libraries(sweep_twins PRIVATE sweep::sweep)
if(TARGET sweep::mpi)
  target_link_libraries(sweep_twins PRIVATE sweep::mpi)
  target_compile_definitions(sweep_twins PRIVATE SWEEP_TEST_SHARDS)
endif()
sweep_enable_warnings(sweep_twins)
