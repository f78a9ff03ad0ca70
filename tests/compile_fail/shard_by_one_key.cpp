// expect: sweep: one value cuts no shard into segments
#include "prelude.hpp"

auto attempt(const sw::Sharded<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_key(sw::count(x)));
#else
  return sw::scan(x, sw::plus, sw::by_key(x));
#endif
}
