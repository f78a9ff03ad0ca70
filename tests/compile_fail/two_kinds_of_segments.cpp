// expect: sweep: a scan takes each option once, and one kind of segments
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int>& keys) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_key(keys), sw::by_flags(keys));
#else
  return sw::scan(x, sw::plus, sw::by_key(keys));
#endif
}
