// expect: sweep: this does not take a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::unique(x);
#else
  return sw::filter(x, x != sw::shift(x, 1, 0));
#endif
}
