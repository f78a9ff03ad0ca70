// expect: sweep: a scan of shards takes no carry
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::carry(1));
#else
  return sw::scan(x, sw::plus, sw::init(1));
#endif
}
