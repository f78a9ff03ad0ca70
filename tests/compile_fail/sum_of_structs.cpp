// expect: sweep: this operator does not take this type
#include "prelude.hpp"

auto attempt(const sw::Array<Pair<float>>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus);
#else
  return sw::scan(x, [](auto l, auto r) { return Pair{l.first + r.first, l.second + r.second}; });
#endif
}
