// expect: sweep: carry takes one key for each key of by_key
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int>& keys) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_key(keys, x), sw::carry(1, 7));
#else
  return sw::scan(x, sw::plus, sw::by_key(keys, x), sw::carry(1, 7, 0.5F));
#endif
}
