// expect: sweep: the destination's element type differs
#include "prelude.hpp"

auto attempt(const sw::Array<int>& x) {
#ifdef MISTAKE
  return sw::into(x, sw::scan(x, sw::plus));
#else
  return sw::into(x, sw::scan<int>(x, sw::plus));
#endif
}
