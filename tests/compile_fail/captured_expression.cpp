// expect: sweep: a lambda cannot use an expression that it captures
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<float>& y) {
#ifdef MISTAKE
  return sw::map(x, [y](auto v) { return v + y; });
#else
  return sw::zip(x, y) | sw::map([](auto v, auto w) { return v + w; });
#endif
}
