# The peer needs nvcc, so the benchmark is built only on request: tests/bench/run.
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(FATAL_ERROR "The benchmark's peer, CUB, needs nvcc. Install a CUDA toolkit, or configure with -DSWEEP_BENCHMARK=OFF.")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES native)
endif()
enable_language(CUDA)
find_package(benchmark CONFIG REQUIRED)

add_library(sweep_bench_peers STATIC kernel_peers.cu movement_peers.cu peers.cu shape_peers.cu streaming_peers.cu)
target_compile_options(sweep_bench_peers PRIVATE -O3 --extended-lambda)

add_executable(sweep_bench arena.cpp examples.cpp first_call.cpp kernels.cpp loops.cpp main.cpp movement.cpp options.cpp
  report.cpp shapes.cpp streaming.cpp workloads.cpp)
target_include_directories(sweep_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sweep_bench PRIVATE sweep::sweep sweep_bench_peers benchmark::benchmark fmt::fmt-header-only)
sweep_enable_warnings(sweep_bench)
