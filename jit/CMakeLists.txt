file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(sweep PRIVATE ${sources})

set_source_files_properties(nvrtc.cpp TARGET_DIRECTORY sweep PROPERTIES COMPILE_DEFINITIONS
  "SWEEP_NVRTC_LIBRARY=\"${SWEEP_NVRTC_LIBRARY}\";SWEEP_CUDA_INCLUDE_DIR=\"${SWEEP_CUDA_INCLUDE_DIR}\"")

set_source_files_properties(host_loops.cpp TARGET_DIRECTORY sweep PROPERTIES COMPILE_OPTIONS
  "$<$<NOT:$<CONFIG:Debug>>:-O3;-funroll-loops>;-fno-math-errno;-fno-trapping-math")
