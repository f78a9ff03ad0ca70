add_executable(sweep_mpi_tests main.cpp runs.cpp stages.cpp)
target_include_directories(sweep_mpi_tests PRIVATE ..)
target_link_libraries(sweep_mpi_tests PRIVATE sweep::mpi GTest::gmock)
target_compile_options(sweep_mpi_tests PRIVATE -O0)  # they take longer to build than to run
sweep_enable_warnings(sweep_mpi_tests)

# Open MPI must be told to run as root and with more ranks than cores, in version 4's words and in 5's. MPICH need not.
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_plm_rsh_agent=false  # all ranks are on this machine, which may have no ssh
  SWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache)

foreach(ranks 1 2 3)
  add_test(NAME mpi_${ranks}_ranks
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:sweep_mpi_tests>
            ${MPIEXEC_POSTFLAGS})
  # Launchers that start together race for one session directory.
  set_tests_properties(mpi_${ranks}_ranks PROPERTIES ENVIRONMENT "${environment}" PROCESSORS ${ranks} RESOURCE_LOCK mpiexec)
endforeach()
