include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 CONFIG)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/sweep-targets.cmake)

# Only a project that names the component looks for MPI.
set(sweep_mpi_FOUND FALSE)
if("mpi" IN_LIST sweep_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/sweep-mpi-targets.cmake)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/sweep-mpi-targets.cmake)
    set(sweep_mpi_FOUND TRUE)
  endif()
endif()

foreach(sweep_component IN LISTS sweep_FIND_COMPONENTS)
  if(sweep_FIND_REQUIRED_${sweep_component} AND NOT sweep_${sweep_component}_FOUND)
    set(sweep_FOUND FALSE)
    set(sweep_NOT_FOUND_MESSAGE
      "There is no component ${sweep_component}. The only one is mpi, which needs MPI here and where sweep was built.")
  endif()
endforeach()
