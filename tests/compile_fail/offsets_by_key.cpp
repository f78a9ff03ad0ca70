// expect: sweep: offsets takes no segments
#include "prelude.hpp"

auto attempt(const sw::Array<int>& lengths, const sw::Array<int>& keys) {
#ifdef MISTAKE
  return sw::offsets(lengths, sw::by_key(keys));
#else
  return sw::exclusive_scan(lengths, sw::plus, sw::by_key(keys));
#endif
}
