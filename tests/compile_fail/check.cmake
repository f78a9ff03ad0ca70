# cmake -DCASE=file.cpp -DCOMPILE="compiler;flag..." -P check.cmake
#
# A case compiles as it stands. With -DMISTAKE it gives exactly one error, which holds the text of its
# `// expect: sweep: ...` line.
cmake_minimum_required(VERSION 3.22)

file(READ ${CASE} source)
if(NOT source MATCHES "// expect: (sweep: [^\n]+)")
  message(FATAL_ERROR "${CASE} needs a line such as `// expect: sweep: the start of the message`")
endif()
set(expected "${CMAKE_MATCH_1}")
set(ENV{LC_ALL} C)

execute_process(COMMAND ${COMPILE} -fsyntax-only ${CASE} RESULT_VARIABLE status ERROR_VARIABLE log)
if(NOT status EQUAL 0)
  message(NOTICE "${log}")
  message(FATAL_ERROR "The case must compile without -DMISTAKE")
endif()

execute_process(COMMAND ${COMPILE} -fsyntax-only -DMISTAKE ${CASE} ERROR_VARIABLE log)
string(REGEX MATCHALL " error: " errors "${log}")
list(LENGTH errors count)
# Only the error's own line counts, since the compiler also quotes the static_assert's source.
string(REGEX MATCH " error: [^\n]*" error "${log}")
string(FIND "${error}" "${expected}" place)
if(NOT count EQUAL 1 OR place EQUAL -1)
  message(NOTICE "${log}")
  message(FATAL_ERROR "Wanted one error with \"${expected}\", but got the ${count} above")
endif()
