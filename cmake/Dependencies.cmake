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
