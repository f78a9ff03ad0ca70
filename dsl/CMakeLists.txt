function(sweep_embed function_name)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedDeviceLibrary.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function_name}.cpp)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function_name} "-DINPUTS=${inputs}" -P ${script}
    DEPENDS ${inputs} ${script}
    COMMENT "Embedding ${function_name}"
    VERBATIM)
  add_custom_target(sweep_${function_name} DEPENDS ${output})
  add_dependencies(sweep sweep_${function_name})
  target_sources(sweep PRIVATE ${output})
endfunction()

# Each file comes after those that it includes.
sweep_embed(device_library
  include/sweep/detail/portable.hpp
  include/sweep/half.hpp
  include/sweep/detail/arithmetic.hpp
  include/sweep/detail/launch_numbers.hpp
  include/sweep/detail/status.hpp
  dsl/device/basics.cuh
  dsl/device/faults.cuh
  dsl/device/atomics.cuh
  dsl/device/collectives.cuh
  dsl/device/ticket.cuh
  dsl/device/look_back.cuh
  dsl/device/memory.cuh
  dsl/device/stage.cuh
  dsl/device/streams.cuh
  dsl/device/kept_writer.cuh
  dsl/device/flags.cuh
  dsl/device/marks.cuh
  dsl/device/picker.cuh
  dsl/device/skim.cuh
  dsl/device/flat_tile.cuh
  dsl/device/line_carries.cuh
  dsl/device/rows.cuh
  dsl/device/matrix_tile.cuh
  dsl/device/digits.cuh
  dsl/device/body.cuh)
sweep_embed(parameter_types_library dsl/device/parameter_types.cuh)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(sweep PRIVATE ${sources})
