// expect: sweep: an operator must return the type that it takes
#include "prelude.hpp"

auto attempt(const sw::Array<Pair<float>>& x) {
#ifdef MISTAKE
  return sw::scan(x, [](auto l, auto r) { return l.first + r.second; });
#else
  return sw::scan(x, [](auto l, auto r) { return Pair{l.first, r.second}; });
#endif
}
