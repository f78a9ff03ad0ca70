// expect: sweep: this does not take a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::scan(sw::iota(3), sw::plus, sw::by_key(x));
#else
  return sw::scan(x, sw::plus, sw::by_key(x));
#endif
}
