# cmake -DROOT=repository -P check_folders.cmake
# Holds each folder to what it may include. docs/architecture.md has the rule.
cmake_minimum_required(VERSION 3.22)

# Reports each #include in the folder that matches `forbidden` and does not match the optional third argument.
function(forbid folder forbidden)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.[ch]pp ${ROOT}/${folder}/*.cu ${ROOT}/${folder}/*.cuh)
  if(NOT files)
    message(SEND_ERROR "${ROOT}/${folder} has no sources")
  endif()
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
    foreach(line IN LISTS lines)
      if(line MATCHES "${forbidden}" AND NOT (ARGC GREATER 2 AND line MATCHES "${ARGV2}"))
        message(SEND_ERROR "${file} may not have ${line}")
      endif()
    endforeach()
  endforeach()
endfunction()

set(cuda "[<\"](cuda|nvrtc|cub/|thrust/|cooperative_groups|driver_types|vector_types)")
set(private_libraries "[<\"](fmt/|xxh|gtest/|gmock/|benchmark/|rapidcheck)")

forbid(dsl "[<\"/]jit/|${cuda}")
forbid(jit "[<\"/]dsl/")
forbid(include "[<\"/](dsl|jit)/|${cuda}|${private_libraries}")
forbid(examples "[<\"/](sweep|dsl|jit|tests)/|${cuda}|${private_libraries}" "<sweep/sweep\\.hpp>")
