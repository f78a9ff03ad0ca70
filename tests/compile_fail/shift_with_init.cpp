// expect: sweep: shift has no state
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::shift(x, 1, 0, sw::init(7));
#else
  return sw::shift(x, 1, 7);
#endif
}
