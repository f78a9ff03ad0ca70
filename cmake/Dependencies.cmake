# What the library needs to build. Of all this, its users need only Boost's headers.

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_path(SWEEP_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/FindNvrtc.cmake)

add_library(sweep_private_headers INTERFACE)
target_include_directories(sweep_private_headers SYSTEM INTERFACE
  ${SWEEP_XXHASH_INCLUDE_DIR} ${SWEEP_CUDA_INCLUDE_DIR} ${SWEEP_NVRTC_INCLUDE_DIR})
target_compile_definitions(sweep_private_headers INTERFACE XXH_INLINE_ALL)
target_link_libraries(sweep_private_headers INTERFACE fmt::fmt-header-only)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 AND fmt_VERSION VERSION_LESS 10)
  # False alarms inside {fmt} 9.
  target_compile_options(sweep_private_headers INTERFACE -Wno-array-bounds -Wno-stringop-overflow)
endif()
