// expect: sweep: rank 0 has no axis to split
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::mpi::shard(MPI_COMM_WORLD, sw::last(x));
#else
  return sw::mpi::shard(MPI_COMM_WORLD, x);
#endif
}
