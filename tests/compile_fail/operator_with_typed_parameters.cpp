// expect: sweep: this function cannot be traced
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, [](float l, float r) { return l + r; });
#else
  return sw::scan(x, [](auto l, auto r) { return l + r; });
#endif
}
