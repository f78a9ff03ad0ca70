// expect: sweep: the expression has no such axis
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::reduce(sw::last(x), sw::plus);
#else
  return sw::reduce(x, sw::plus);
#endif
}
