// expect: sweep: this does not take a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float, 2>& x) {
#ifdef MISTAKE
  return x | sw::gather(sw::from({0}, 1, 1), sw::axis<1>);
#else
  return x | sw::shift(1, 0, sw::axis<1>);
#endif
}
