# cmake -DFILE=path -DBEFORE=path -DAFTER=path, and the arguments of expect.cmake.
# FILE starts as a copy of BEFORE, in a folder of its own. It must end equal to AFTER, and still alone.

get_filename_component(folder "${FILE}" DIRECTORY)
file(REMOVE_RECURSE "${folder}")
file(MAKE_DIRECTORY "${folder}")
file(COPY_FILE "${BEFORE}" "${FILE}")

include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files "${FILE}" "${AFTER}" RESULT_VARIABLE differs)
file(GLOB files "${folder}/*")
if(differs OR NOT files STREQUAL FILE)
  message(FATAL_ERROR "Wanted only a copy of ${AFTER}, but got ${files}")
endif()
