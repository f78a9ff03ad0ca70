# sweep::mpi, where there is an MPI. It is headers only, and nothing else depends on it.

if(SWEEP_MPI)
  find_package(MPI 3.0 COMPONENTS CXX)
endif()
if(SWEEP_MPI AND MPI_CXX_FOUND)
  add_library(sweep_mpi INTERFACE)
  add_library(sweep::mpi ALIAS sweep_mpi)
  set_target_properties(sweep_mpi PROPERTIES EXPORT_NAME mpi)
  target_link_libraries(sweep_mpi INTERFACE sweep::sweep MPI::MPI_CXX)
endif()
