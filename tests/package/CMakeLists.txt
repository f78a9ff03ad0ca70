add_test(NAME Package.InstallsAndServesAConsumer
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch
          -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS} -DBOOST=${Boost_DIR}
          -DHAS_MPI=$<TARGET_EXISTS:sweep::mpi>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)

# Never built here: it gives clang-tidy and editors a compile command.
add_library(sweep_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(sweep_consumer PRIVATE sweep::sweep)
sweep_enable_warnings(sweep_consumer)
