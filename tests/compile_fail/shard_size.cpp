// expect: sweep: this does not take a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return x.size();
#else
  return sw::count(x);
#endif
}
