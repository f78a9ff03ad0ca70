// expect: sweep: a selection takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::unique(sw::last(x));
#else
  return sw::unique(x);
#endif
}
