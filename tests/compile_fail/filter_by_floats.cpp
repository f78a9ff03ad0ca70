// expect: sweep: a filter's mask or predicate must give bool or an integer
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::filter(x, x);
#else
  return sw::filter(x, x > 0);
#endif
}
