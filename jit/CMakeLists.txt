target_sources(sweep PRIVATE
  device.cpp
  driver.cpp
  gpu.cpp
  gpu_pass.cpp
  host_pass.cpp
  kernel_cache.cpp
  launch_error.cpp
  memory.cpp
  nvrtc.cpp
  run.cpp
  stream.cpp)

set_source_files_properties(nvrtc.cpp TARGET_DIRECTORY sweep PROPERTIES
  COMPILE_DEFINITIONS SWEEP_NVRTC_LIBRARY="${SWEEP_NVRTC_LIBRARY}")
