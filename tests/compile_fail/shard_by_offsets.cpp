// expect: sweep: segments across ranks come from by_key or by_flags of a shard
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_offsets(sw::iota(2)));
#else
  return sw::scan(x, sw::plus, sw::by_flags(x > 0));
#endif
}
