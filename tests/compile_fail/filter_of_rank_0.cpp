// expect: sweep: a selection takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::filter(sw::last(x), sw::last(x) > 0);
#else
  return sw::filter(x, x > 0);
#endif
}
