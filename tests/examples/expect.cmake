# cmake -DCOMMAND="program;argument..." -DSTATUS=0 -DOUTPUT=regex -P expect.cmake
# CTest alone checks either a program's status or its output. A success is read from stdout, a failure from stderr.

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE errors)
set(text "${errors}")
if(STATUS EQUAL 0)
  set(text "${out}")
endif()
if(NOT status STREQUAL STATUS OR NOT text MATCHES "${OUTPUT}")
  message(FATAL_ERROR "Wanted status ${STATUS} and \"${OUTPUT}\", but got status ${status} and:\n${out}${errors}")
endif()
if(text MATCHES "needs a GPU to run")
  message(NOTICE "Skipped: ${text}")
endif()
