# Each file comes after those that it includes.
set(device_library
  ${PROJECT_SOURCE_DIR}/include/sweep/detail/portable.hpp
  ${PROJECT_SOURCE_DIR}/include/sweep/half.hpp
  ${PROJECT_SOURCE_DIR}/include/sweep/detail/arithmetic.hpp
  ${PROJECT_SOURCE_DIR}/include/sweep/detail/status.hpp)
foreach(part basics collectives ticket look_back memory stage streams kept_writer flat_tile)
  list(APPEND device_library ${CMAKE_CURRENT_SOURCE_DIR}/device/${part}.cuh)
endforeach()

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/device_library.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} "-DINPUTS=${device_library}" -P ${PROJECT_SOURCE_DIR}/cmake/EmbedDeviceLibrary.cmake
  DEPENDS ${device_library} ${PROJECT_SOURCE_DIR}/cmake/EmbedDeviceLibrary.cmake
  COMMENT "Embedding the device templates"
  VERBATIM)
add_custom_target(sweep_device_library DEPENDS ${embedded})
add_dependencies(sweep sweep_device_library)

target_sources(sweep PRIVATE
  ${embedded}
  carries.cpp
  cuda_text.cpp
  emit_flat.cpp
  emit_function.cpp
  emit_loop.cpp
  explain.cpp
  flat_schedule.cpp
  graph.cpp
  half.cpp
  layout.cpp
  node.cpp
  overlap.cpp
  placement.cpp
  plan_cache.cpp
  planner.cpp
  shape.cpp
  trace.cpp)
