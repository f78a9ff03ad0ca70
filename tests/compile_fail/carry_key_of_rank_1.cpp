// expect: sweep: a carry's key is one value
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int>& keys) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_key(keys), sw::carry(1, keys));
#else
  return sw::scan(x, sw::plus, sw::by_key(keys), sw::carry(1, sw::last(keys)));
#endif
}
