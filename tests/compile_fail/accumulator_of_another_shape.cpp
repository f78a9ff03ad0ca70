// expect: sweep: the items do not convert to the accumulator
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan<Pair<float>>(x, [](auto l, auto) { return l; });
#else
  return sw::scan<Pair<float>>(sw::make<Pair>(x, x), [](auto l, auto) { return l; });
#endif
}
