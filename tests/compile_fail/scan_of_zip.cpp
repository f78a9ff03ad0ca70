// expect: sweep: this stage takes one expression
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(sw::zip(x, x), [](auto l, auto) { return l; });
#else
  return sw::scan(sw::make<Pair>(x, x), [](auto l, auto) { return l; });
#endif
}
