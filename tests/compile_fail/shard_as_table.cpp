// expect: sweep: this does not take a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::at(x, 0);
#else
  return sw::reduce(x, sw::maximum);
#endif
}
