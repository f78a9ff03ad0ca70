cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(sweep 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sweep::sweep)

if(HAS_MPI)
  find_package(sweep 0.1 REQUIRED COMPONENTS mpi)
  target_link_libraries(consumer PRIVATE sweep::mpi)
  target_compile_options(consumer PRIVATE -include sweep/mpi.hpp)
endif()
