# Installs the build, moves the prefix as a packager would, and builds and runs a project that finds it there.

file(REMOVE_RECURSE ${SCRATCH})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --config "${CONFIG}" --prefix ${SCRATCH}/staged
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${SCRATCH}/staged ${SCRATCH}/prefix)
execute_process(
  COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_LIST_DIR}/consumer ${SCRATCH}/build
          --build-generator ${GENERATOR}
          --build-options -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix -DCMAKE_CXX_COMPILER=${COMPILER}
                          -DCMAKE_CXX_FLAGS=${FLAGS} -DBoost_DIR=${BOOST} -DHAS_MPI=${HAS_MPI}
          --test-command consumer
  COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${SCRATCH})
