// expect: sweep: carry takes one key for each key of by_key
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::carry(1, 7));
#else
  return sw::scan(x, sw::plus, sw::carry(1));
#endif
}
