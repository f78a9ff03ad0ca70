// expect: sweep: an expression of rank 1 does not mix with shards
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return x + sw::iota(3);
#else
  return x + sw::mpi::shard(MPI_COMM_WORLD, sw::iota(3));
#endif
}
