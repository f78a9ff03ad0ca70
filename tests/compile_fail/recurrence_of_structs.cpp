// expect: sweep: a recurrence takes numbers
#include "prelude.hpp"

auto attempt(const sw::Array<Pair<float>>& x) {
#ifdef MISTAKE
  return sw::recurrence(0.5, x);
#else
  return sw::recurrence(0.5, sw::map(x, [](auto v) { return v.first; }));
#endif
}
