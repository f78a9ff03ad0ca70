# Finds cuda.h, nvrtc.h and NVRTC: in a CUDA toolkit, or else in NVIDIA's Python wheels, which it downloads.
# Nothing links to NVRTC or the driver: both are loaded at run time.

set(SWEEP_NVIDIA_WHEEL_DIR "${PROJECT_BINARY_DIR}/nvidia-wheels" CACHE PATH "Where NVIDIA's wheels are unpacked")
option(SWEEP_USE_CUDA_TOOLKIT "Take NVRTC from an installed CUDA toolkit if there is one" ON)

# CUDA 12 runs on the drivers of both CUDA 12 and CUDA 13.
set(sweep_wheels nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79)

macro(sweep_find_nvrtc)
  find_path(SWEEP_CUDA_INCLUDE_DIR cudaTypedefs.h PATH_SUFFIXES include ${ARGN})
  find_path(SWEEP_NVRTC_INCLUDE_DIR nvrtc.h PATH_SUFFIXES include ${ARGN})
  find_library(SWEEP_NVRTC_LIBRARY NAMES libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR PATH_SUFFIXES lib64 lib ${ARGN})
endmacro()

if(SWEEP_USE_CUDA_TOOLKIT)
  find_program(SWEEP_NVCC nvcc)
  get_filename_component(sweep_nvcc_root "${SWEEP_NVCC}/../.." ABSOLUTE)
  sweep_find_nvrtc(HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH ${sweep_nvcc_root} /usr/local/cuda /opt/cuda)
endif()

if(NOT (SWEEP_CUDA_INCLUDE_DIR AND SWEEP_NVRTC_INCLUDE_DIR AND SWEEP_NVRTC_LIBRARY))
  set(sweep_wheel_root "${SWEEP_NVIDIA_WHEEL_DIR}/nvidia")
  if(NOT EXISTS "${sweep_wheel_root}/cuda_nvrtc/include/nvrtc.h")
    list(JOIN sweep_wheels " and " sweep_wheel_names)
    message(STATUS "No CUDA toolkit 12 or later: downloading ${sweep_wheel_names} to ${SWEEP_NVIDIA_WHEEL_DIR}")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    execute_process(
      COMMAND ${Python3_EXECUTABLE} -m pip install --quiet --no-deps --only-binary=:all: --upgrade
              --target ${SWEEP_NVIDIA_WHEEL_DIR} ${sweep_wheels}
      RESULT_VARIABLE sweep_pip_status)
    if(NOT sweep_pip_status EQUAL 0)
      message(FATAL_ERROR "pip could not fetch NVRTC. Install pip, or a CUDA toolkit and name it with -DCUDAToolkit_ROOT=DIR.")
    endif()
  endif()
  foreach(variable SWEEP_CUDA_INCLUDE_DIR SWEEP_NVRTC_INCLUDE_DIR SWEEP_NVRTC_LIBRARY)
    unset(${variable} CACHE)
  endforeach()
  sweep_find_nvrtc(HINTS ${sweep_wheel_root}/cuda_nvrtc ${sweep_wheel_root}/cuda_runtime NO_DEFAULT_PATH REQUIRED)
endif()
message(STATUS "NVRTC: ${SWEEP_NVRTC_LIBRARY}")
